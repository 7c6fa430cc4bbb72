"""Whole games through real processes. After every move, the view must be what the model says."""

import random
from contextlib import contextmanager

from tests.client import all_live
from tests.end_to_end.play import GAME
from tests.end_to_end.videtwolle_model import Model, winners
from tests.processes import eventually


class Match:
    """A table and its model, side by side. Even seats play over HTTP, and odd ones over their sockets."""

    def __init__(self, table, players, sockets, model):
        self.table, self.players, self.sockets, self.model = table, players, sockets, model
        self.games = 0

    def play(self, choose, last=False):
        """One game. `choose` gives a seat and its move. After the last, the table closes."""
        model, host = self.model, self.players[0]
        self.games += 1
        view = host.wait_for(self.table, game_number=self.games)
        if last:
            host.send(self.table, "close")
        hands = {seat: player.view(self.table)["you"]["hand"] for seat, player in enumerate(self.players)}
        model.deal({seat: hand for seat, hand in hands.items() if hand}, first_lead=view["to_act"][0])
        while model.turn is not None:
            view = self._move(*choose(model))
        result = view["last_result"]
        assert (view["status"], result["number"]) == ("settling", self.games)
        assert (result["winners"], result["escrow"]) == (winners(model.hands), model.escrow)
        assert {
            shown["seat"]: set(shown["cards"]) for shown in view["state"]["showdown"]["hands"]
        } == model.hands
        model.settle()

    def _move(self, seat, move):
        model, player = self.model, self.players[seat]
        if seat % 2 == 0:
            view = player.send(self.table, **move)
        else:
            seq, view = self.sockets[seat].play(**move)["seq"], self.sockets[seat].view
            if view["seq"] > seq:  # the payout came in the same update
                view = player.view(self.table, at=seq)
        match move["type"]:
            case "build":
                model.build(seat, *set(view["you"]["hand"]) - model.hands[seat])
            case "discard":
                model.discard(seat, move["card"])
            case "ready":
                model.stand(seat)
        assert {taken["seat"]: taken["stack"] for taken in view["seats"]} == model.stacks
        assert (view["escrow"], view["to_act"]) == (model.escrow, [] if model.turn is None else [model.turn])
        assert view["state"]["builds"] == {str(seat): count for seat, count in model.builds.items()}
        assert (set(view["state"]["ready"]), view["state"]["stock"]) == (model.ready, len(model.stock))
        assert set(view["you"]["hand"]) == model.hands[seat]
        assert sorted(view["you"]["legal"], key=str) == sorted(model.legal(seat), key=str)
        return view


@contextmanager
def match_of(anyone, stacks, **options):
    """On the way out, checks that each wallet has what the model says, and each socket the whole log."""
    players = [anyone.register() for _ in stacks]
    table = players[0].create(GAME, seats=len(stacks), pause_ms=0, options=options)
    with all_live(table, players) as sockets:
        for player, stack in zip(players, stacks, strict=True):
            player.send(table, "sit", buy_in=stack)
        model = Model(stacks, **options)
        yield Match(table, players, sockets, model)
        closed = anyone.wait_for(table, status="closed")
        for socket in sockets:
            socket.reach(closed["seq"])
    expected = [
        10_000 - stack + model.stacks[seat] + model.paid_in[seat] for seat, stack in enumerate(stacks)
    ]
    assert sum(expected) == 10_000 * len(players)
    eventually(lambda: [player.balance for player in players] == expected, f"balances of {expected}")
    assert len(anyone.records(table, "escrow_rolled_over")) == model.rollovers


def at_random(model):
    seat = model.turn if random.random() < 0.9 else random.choice(list(model.hands.keys() - model.ready))
    return seat, random.choice(model.legal(seat))


def to_the_cap(model):
    return model.turn, model.legal(model.turn)[0]


def shunning_white(model):
    legal = model.legal(model.turn)
    whites = [card for card in model.hands[model.turn] if card[0] == "W"]
    if whites and legal[0]["type"] == "discard":
        return model.turn, {"type": "discard", "card": whites[0]}
    return model.turn, legal[0 if whites else -1]


def test_games_played_at_random_agree_with_the_rules(anyone):
    with match_of(anyone, [5000, 4000, 45, 20], build_cost=7, build_cap=2) as match:
        for number in range(1, 41):
            match.play(at_random, last=number == 40)


def test_the_discards_are_reshuffled_when_the_stock_runs_out(anyone):
    with match_of(anyone, [1000] * 4, build_cost=10, build_cap=10) as match:
        match.play(to_the_cap, last=True)
    assert match.model.reshuffles == 1


def test_eight_players_reshuffle_again_and_again_and_the_poor_drop_out(anyone):
    with match_of(anyone, [1000] * 6 + [30, 10], build_cost=10, build_cap=2) as match:
        match.play(to_the_cap)
        match.play(to_the_cap, last=True)
    assert match.model.reshuffles >= 2


def test_escrow_rolls_over_to_the_next_winner_and_is_refunded_at_the_close(anyone):
    with match_of(anyone, [5000, 5000], build_cost=3, build_cap=100) as match:
        match.play(shunning_white)
        match.play(shunning_white)
        assert match.model.rollovers == 2
        while match.model.escrow:
            match.play(at_random)
        match.play(shunning_white, last=True)
    assert len(anyone.records(match.table, "escrow_refunded")) == 2
