"""The strong bot, which simulates deals and bets by how often it wins, and the asides that all bots send."""

from engine.game import Aside, Dice, Move, Sight
from engine.vswp import messages as m
from engine.vswp import multipliers
from engine.vswp.cards import Trait
from engine.vswp.effects import scored, shows
from engine.vswp.options import general_deck
from engine.vswp.scoring import PIT_SIZE
from engine.vswp.view import VswpState

_COMMUNITY_SIZE = 6
_DEALS_AT_A_GLANCE = 40
_SCORES_FOR_A_BIG_CALL = 450
_BIG_CALL = 0.1
"""The share of its chips above which a call counts as big, so that the bot simulates more deals."""

_BOLDNESS = {"pit": 0.08, "knuckle": 0.12, "flaps": 0.5}
"""The share of its chips that the bot would stake on a sure thing. It keeps most until the Flaps are seen."""
_BLUFFS = 0.07
_LATER_WINNINGS = 0.02
"""What a hand that improves may go on to win, as a share of the bot's chips. It makes small bets cheap."""


def courtesy(sight: Sight) -> Aside | None:
    """The move that a bot makes out of turn, if any.

    Bots bowl when they may, and stop when the people do, so that nobody has to wait for them.
    """
    state: VswpState = sight.state
    if state.cricket and sight.seat not in state.bowled:
        return m.Bowl()
    if sight.seat not in state.players or sight.seat in state.agreed_to_end:
        return None
    people = sight.people.intersection(state.players)
    finished = people.issubset(state.agreed_to_end) if people else not sight.exhibition
    return m.AgreeToEnd() if finished else None


def strong(sight: Sight, dice: Dice) -> Move:
    state: VswpState = sight.state
    if state.offer:
        return m.Vote(agree=True, value=min(sight.options.min_bet, sight.options.chips))  # a token's worth
    rivals = [seat for seat in state.order if seat != sight.seat and seat not in state.folded]
    return _answer(sight, rivals, dice) if state.base_bet else _open(sight, rivals, dice)


def _open(sight: Sight, rivals: list[int], dice: Dice) -> Move:
    state: VswpState = sight.state
    edge = _edge(_chance(sight, len(rivals), _DEALS_AT_A_GLANCE, dice), len(rivals))
    if dice.random() < _BLUFFS:
        edge = max(edge, 0.3)
    amounts = [move.amount for move in sight.legal if isinstance(move, m.Bet)]
    least, most = min(amounts), max(amounts)
    # Sizes vary, or a bet would give the hand away.
    wanted = max(_stake(sight, edge), state.pot * edge) * (0.6 + 0.6 * dice.random())
    if edge < 0.1 or (wanted < least and edge < 0.4):
        return m.Check()
    callable_by_rivals = max(state.chips[seat] for seat in rivals)
    return m.Bet(max(least, min(_round_figure(wanted), callable_by_rivals, most)))


def _answer(sight: Sight, rivals: list[int], dice: Dice) -> Move:
    state: VswpState = sight.state
    chips, paid = state.chips[sight.seat], state.bets.get(sight.seat, 0)
    cost = min(chips, state.price - paid)
    risk = cost / chips
    deals = _SCORES_FOR_A_BIG_CALL // (len(rivals) + 1) if risk > _BIG_CALL else _DEALS_AT_A_GLANCE
    # Those who bet big, or multiply, hold better cards than the random ones that we imagined for them.
    chance = _chance(sight, len(rivals), deals, dice) ** (1 + 1.5 * risk**0.5 + 0.4 * len(state.chain))

    limit = _stake(sight, _edge(chance, len(rivals)))
    raises = [move for move in sight.legal if isinstance(move, m.Multiply) and _price(sight, move) <= limit]
    if raises:
        return dice.choice(raises)
    prize = _pot_if_all_call(state, rivals, paid + cost) + cost
    later = 0 if state.street == "flaps" else _LATER_WINNINGS * (chips - cost)
    return m.Call() if chance * (prize + later) >= cost else m.Fold()


def _chance(sight: Sight, rivals: int, deals: int, dice: Dice) -> float:
    """The share of the pot that this Pit takes against random ones, if nobody folds."""
    deck = general_deck(sight.options)
    pit, shown = [deck[code] for code in sight.hand], [deck[code] for code in sight.state.community]
    if shows(pit, Trait.ONE_RING):
        return 0.0
    unseen = [card for code, card in deck.items() if code not in (*sight.hand, *sight.state.community)]
    to_come = _COMMUNITY_SIZE - len(shown)
    won = 0.0
    for _ in range(deals):
        cards = dice.sample(unseen, to_come + PIT_SIZE * rivals)
        community = shown + cards[:to_come]
        ours, sharers = scored(pit, community).points, 1
        for place in range(to_come, len(cards), PIT_SIZE):
            theirs = scored(cards[place : place + PIT_SIZE], community).points
            if theirs > ours:
                break
            sharers += theirs == ours
        else:
            won += 1 / sharers
    return won / deals


def _edge(chance: float, rivals: int) -> float:
    """A hand's advantage: from 0 for one no better than anyone else's, to 1 for a sure thing."""
    even = 1 / (rivals + 1)
    return max(0.0, (chance - even) / (1 - even))


def _stake(sight: Sight, edge: float) -> float:
    """The most that the bot would choose to put into this round."""
    state: VswpState = sight.state
    return (state.chips[sight.seat] + state.bets.get(sight.seat, 0)) * _BOLDNESS[state.street] * edge**2


def _price(sight: Sight, move: m.Multiply) -> int:
    state: VswpState = sight.state
    if move.to == multipliers.GARGLE and state.helmets_off:
        return min(state.chips[seat] + state.bets.get(seat, 0) for seat in state.players)
    return state.base_bet * multipliers.times(move.to)


def _pot_if_all_call(state: VswpState, rivals: list[int], price: int) -> int:
    """The pot to be won at this price. Whatever a rival has bet above our price isn't ours to win."""
    bets = [(state.bets.get(seat, 0), state.chips[seat]) for seat in rivals]
    return state.pot + sum(min(price, bet + chips) - bet for bet, chips in bets)


def _round_figure(amount: float) -> int:
    """An amount rounded as people would: they bet 350, not 347."""
    whole = int(amount)
    return round(whole, 2 - len(str(whole)))
