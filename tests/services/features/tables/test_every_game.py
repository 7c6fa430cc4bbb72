"""Each game through the whole path: real nodes, Redis and a worker."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.client import all_live, seated

SHORT = {"videtwolle": {}, "vidrasso": {"target": 200}, "vswp": {"max_hands": 4, "jokers": True, "ante": 5}}


@pytest.mark.parametrize("game", SHORT)
def test_a_game_played_from_the_listed_moves_ends_in_a_payout_that_conserves_isk(game, ann, bob, other_node):
    rng = random.Random(game)
    table = seated(game, ann, bob, options=SHORT[game], pause_ms=0)
    with all_live(table, [ann, bob.via(other_node)]) as sockets:
        view = sockets[0].view
        while not view["last_result"]:
            mover = sockets[view["to_act"][0]]
            you = mover.reach(view["seq"])["you"]
            sockets[0].reach(mover.play(**rng.choice(you["legal"]), turn=you["turn"])["seq"])
            view = sockets[0].wait_for(lambda view: view["to_act"] or view["last_result"])
        view = sockets[0].wait_for(lambda view: view["status"] != "settling")
    [result] = ann.items(f"/v1/tables/{table}/games")
    paid = {record["data"]["seat"]: record["data"]["amount"] for record in ann.records(table, "escrow_paid")}
    assert (sorted(paid), sum(paid.values())) == (result["winners"], result["escrow"] if paid else 0)
    assert view["escrow"] + sum(seat["stack"] for seat in view["seats"]) == 2000


def test_both_vidrasso_players_set_a_card_aside_in_the_same_instant(ann, bob, other_node):
    players = [ann, bob.via(other_node)]
    table = seated("vidrasso", *players)
    dealer = ann.view(table)["state"]["dealer"]
    players[1 - dealer].send(table, "choose_suit", suit="h")
    players[dealer].send(table, "choose_rank", rank=7)
    yous = [player.view(table)["you"] for player in players]
    with ThreadPoolExecutor() as both:
        list(both.map(lambda p, you: p.send(table, **you["legal"][0], turn=you["turn"]), players, yous))
    assert [len(player.view(table)["you"]["hand"]) for player in players] == [7, 7]
    assert ann.view(table)["to_act"] == [1 - dealer]


def test_a_drink_is_public_and_may_be_ordered_before_the_game(anyone, ann):
    table = seated("vswp", ann, seats=2)
    ann.send(table, "drink", kind="froofy", garnishes=3)
    assert anyone.view(table)["seats"][0]["preferences"] == {"drink": {"kind": "froofy", "garnishes": 3}}
