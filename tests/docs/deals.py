"""Each game's deal, as its page in docs/games/ tells it. Standard library only.

A game is a generator. It is sent each of its own records, and each shuffle and lot, as (type, data).
"""

from collections import Counter
from itertools import count

from tests.docs.pages import code


class Deal:
    """One game's records, which its generator reads in order."""

    def __init__(self, started, spelling):
        settings = started["table"]["settings"]
        self.players, self.lead, self.options = started["players"], started["lead"], settings["options"]
        self.deck = code(f"games/{settings['game']}.md").deck(self.options)
        self.ending = None
        """The winners and the reason, if the game were to end now."""
        self.is_over, self.places, self.scores = False, {}, {}
        self._spelling = spelling
        self._reader = {"videtwolle": videtwolle, "vidrasso": vidrasso, "vswp": vswp}[settings["game"]](self)
        next(self._reader)

    def read(self, type, data):
        self._reader.send((type, data))

    def shuffle_of(self, cards):
        shuffled = (yield from expect("deck_shuffled"))["secret"]["cards"]
        assert Counter(map(self._spelling, shuffled)) == Counter(map(self._spelling, cards))
        return list(shuffled)


def expect(wanted, **fields):
    type, data = yield
    assert (type, {name: data.get(name) for name in fields}) == (wanted, fields)
    return data


def lot(among):
    return (yield from expect("lot_drawn", among=among))["drawn"]


def take(stock, size):
    return [stock.pop(0) for _ in range(size)]


def after(seat, seats, direction="right"):
    """Returns the seats in playing order, starting after the given seat."""
    if direction == "right":
        return sorted(seats, key=lambda other: (other <= seat, other))
    return sorted(seats, key=lambda other: (other >= seat, -other))


def videtwolle(game):
    stock = yield from game.shuffle_of(game.deck)
    hands, discards, building, turn = {}, [], set(game.players), game.lead
    for seat in game.players:
        hands[seat] = take(stock, 5)
        yield from expect("hand_dealt", seat=seat, secret={"cards": hands[seat]})
    yield from expect("turn_passed", to=turn)
    while True:
        type, data = yield
        match type:
            case "escrow_funded":
                assert data == {"seat": turn, "amount": game.options["build_cost"]}
                if not stock:
                    stock, discards = (yield from game.shuffle_of(discards)), []
                hands[turn] += take(stock, 1)
                yield from expect("card_drawn", seat=turn, secret={"card": hands[turn][-1]})
            case "card_discarded":
                hands[data["seat"]].remove(data["secret"]["card"])
                discards.append(data["secret"]["card"])
            case "player_readied":
                building.remove(data["seat"])
            case "turn_passed":
                turn = after(turn, building)[0]
                assert data["to"] == turn
            case _:
                assert type == "hands_compared"
                assert [(hand["seat"], hand["cards"]) for hand in data["hands"]] == list(hands.items())
                winner = data["outcome"]["winner"]
                game.ending = [] if winner is None else [winner], data["outcome"]["reason"]
                game.is_over = True


def vidrasso(game):
    opponent = dict(zip(game.players, reversed(game.players), strict=True))
    dealer, number, face_down = game.players[(yield from lot(2))], 0, {}
    while True:
        type, data = yield
        assert type not in ("deck_shuffled", "lot_drawn", "hand_dealt", "strawmen_dealt", "escrow_funded")
        match type:
            case "round_began":
                dealer, number = opponent[dealer] if number else dealer, number + 1
                assert data == {"number": number, "dealer": dealer, "leader": opponent[dealer]}
                stock = yield from game.shuffle_of(game.deck)
                for seat in opponent[dealer], dealer:
                    face_down[seat], face_up, hand = take(stock, 5), take(stock, 5), take(stock, 8)
                    under = {"cards": face_down[seat]}
                    yield from expect("strawmen_dealt", seat=seat, face_up=face_up, secret=under)
                    hand.sort(key=game.deck.index)
                    yield from expect("hand_dealt", seat=seat, secret={"cards": hand})
                if game.options["trump_choice"] == "random":
                    suit = "cdhs"[(yield from lot(4))]
                    yield from expect("suit_chosen", seat=None, suit=suit)
            case "strawman_turned_up":
                assert data["card"] == face_down[data["seat"]][data["pile"]]
            case "round_scored":
                behind, ahead = sorted(data["tallies"], key=lambda tally: tally["score"])
                if ahead["score"] >= game.options["target"] and ahead["score"] > behind["score"]:
                    game.ending, game.is_over = ([ahead["seat"]], "target_reached"), True
            case "match_resigned":
                game.ending, game.is_over = ([opponent[data["seat"]]], "resigned"), True


def vswp(game):
    chips, number, direction = dict.fromkeys(game.players, game.options["chips"]), 0, "right"
    button = game.players[(yield from lot(len(game.players)))]
    stock, guards, folded, streets = [], [], set(), []
    brought, lasted = dict(chips), {}
    for moment in count():
        type, data = yield
        assert type not in ("deck_shuffled", "pit_dealt", "ante_paid", "bowled", "escrow_funded")
        match type:
            case "hand_began":
                button, number = after(button, chips, direction)[0] if number else button, number + 1
                brought = dict(chips)
                dealing, direction, order = _rotation(button, chips, game.options["rainy"])
                assert (data["number"], data["button"]) == (number, button)
                assert (data["direction"], data["order"]) == (direction, order)
                for seat in order if game.options["ante"] else ():
                    chips[seat] -= (yield from expect("ante_paid", seat=seat))["amount"]
                stock = yield from game.shuffle_of(game.deck)
                for seat in dealing:
                    yield from expect("pit_dealt", seat=seat, secret={"cards": take(stock, 2)})
                guards, folded, streets = [], set(), [("knuckle", 1), ("flaps", 4), ("pants", 1)]
            case "community_dealt":
                street, size = streets.pop(0)
                assert data == {"street": street, "cards": take(stock, size)}
            case "hands_shown":
                assert data["on_the_ring"] in (None, stock[-1])
            case "guard_taken":
                guards.append(data["seat"])
            case "folded":
                folded.add(data["seat"])
            case "lot_drawn":
                bowled = yield from expect("bowled")
                guard = next((seat for seat in guards if seat not in {bowled["seat"], *folded}), None)
                deliveries = ["wicket", "miss", "deflected", "leg_before_wicket"][: 2 if guard is None else 4]
                assert data["among"] == len(deliveries)
                assert (bowled["guard"], bowled["delivery"]) == (guard, deliveries[data["drawn"]])
            case _:
                _move_chips(chips, type, data)
        lasted |= {seat: (moment, brought[seat]) for seat in brought.keys() - chips.keys() - lasted.keys()}
        merits = {seat: (seat in chips, lasted.get(seat) or chips[seat]) for seat in game.players}
        game.places = {seat: 1 + sum(one > own for one in merits.values()) for seat, own in merits.items()}
        game.scores = {seat: chips.get(seat, 0) for seat in game.players}
        game.is_over = len(chips) == 1 or type == "hand_ended"
        winners = [seat for seat in chips if chips[seat] == max(chips.values())]
        at_the_limit = number >= game.options["max_hands"]
        game.ending = (
            winners,
            "last_standing" if len(chips) == 1 else "max_hands" if at_the_limit else "agreed",
        )


def _rotation(button, players, rainy):
    direction = "left" if rainy and len(players) not in (2, 3, 5, 7) else "right"
    order = after(button, players, direction)
    if not (rainy and direction == "right"):
        order.append(order.pop(0))
    return after(button, players, "left" if rainy else "right"), direction, order


def _move_chips(chips, type, data):
    match type:
        case "bet_made" | "called" | "multiplied" | "gargled":
            chips[data["seat"]] -= data["amount"]
        case "chips_returned" if data["seat"] in chips:
            chips[data["seat"]] += data["amount"]
        case "object_valued":
            chips[data["seat"]] += data["chips"]
        case "pot_won":
            for share in data["shares"]:
                chips[share["seat"]] += share["amount"]
        case "hand_ended":
            for seat in data["out"]:
                assert chips.pop(seat) == 0
        case "chips_forfeited":
            chips.pop(data["seat"], None)
