"""Tournaments, ratings and quick pairing, over HTTP on two nodes."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from engine.shuffle import commitment
from tests.client import refused
from tests.end_to_end.play import GAME
from tests.processes import croupier, eventually


def create(host, **terms):
    usual = {"game": GAME, "format": "knockout", "entry_fee": 100, "pause_ms": 0, "turn_ms": 600_000}
    return f"/v1/tournaments/{host.post('/v1/tournaments', usual | terms)['id']}"


def send(player, cup, type, **fields):
    return player.post(f"{cup}/commands", {"type": type, **fields})


def play_out(cup, players):
    def step():
        for player in players:
            if (table := player.get(cup)["table"]) and (you := player.view(table)["you"]) and you["legal"]:
                player.send(table, "ready")
        return players[0].get(cup)["status"] == "finished"

    eventually(step, "the tournament to finish")
    eventually(lambda: not any(one.get("/v1/me")["tournaments"] for one in players), "the prizes to come")
    return players[0].get(cup)


def test_the_feed_asks_for_each_commitment_and_reveal_that_a_match_waits_for(anyone, ann, bob):
    cup = create(ann)
    send(ann, cup, "join", commits=True)
    send(bob, cup, "join")
    with ann.feed() as feed:
        send(ann, cup, "start")
        [wanted] = feed.until("feed", lambda frame: frame.get("deals"))["deals"]
        table = wanted["table"]
        assert wanted == {"table": table, "game_number": 0, "commitment": None, "lock": None}
        ann.send(table, "commit_entropy", commitment=commitment("ann"))
        [locked] = feed.until("feed", lambda frame: frame["deals"][0]["lock"])["deals"]
        view = anyone.view(table)
        assert locked["lock"] == {"seq": view["lock_seq"], "head_seq": view["seq"], "head_hash": view["hash"]}
        assert ann.send(table, "reveal_entropy", entropy="ann", commitment=commitment("next"))["you"][
            "revealed"
        ]
        feed.until("feed", lambda frame: "deals" not in frame)


def test_a_knockout_pays_its_prizes_and_nothing_else_and_verifies_from_one_file(anyone, other_node, tmp_path):
    players = [anyone.register(), anyone.register(), *(anyone.via(other_node).register() for _ in range(2))]
    host, before = players[0], players[0].balance
    cup = create(host, name="Friday <b>", games=2, extra_games=0)
    assert [send(player, cup, "join")["escrow"] for player in players] == [100, 200, 300, 400]
    assert cup.endswith(anyone.get("/v1/tournaments", status="open")["items"][0]["id"])
    with players[3].feed() as feed:
        send(host, cup, "start")
        frame = feed.until("feed", lambda frame: frame["tables"])
    assert frame["tournaments"][0]["table"] in anyone.get(cup)["tables"]
    with refused(409, "tournament_table"):
        players[3].send(frame["tables"][0], "top_up", amount=5)

    standings = play_out(cup, players)["standings"]
    prizes = {one["player"]: one["prize"] for one in standings}
    assert list(prizes.values()) == [280, 120, 0, 0]
    for player in players:
        lines = player.items("/v1/me/statement")
        assert player.balance == before - 100 + prizes[player.id] == sum(line["amount"] for line in lines)
    assert [len(anyone.get(f"{cup}/rounds/{number}")["matches"]) for number in (1, 2)] == [2, 1]

    (file := tmp_path / "cup.jsonl").write_bytes(anyone.call("GET", f"{cup}/export").content)
    (keys := tmp_path / "keys.json").write_bytes(anyone.call("GET", "/.well-known/jwks.json").content)
    verdict = json.loads(croupier("verify", file, "--keys", keys, "--json").stdout)
    assert [verdict[name] for name in ("ok", "signed", "tables", "games")] == [True, True, 3, 6]
    assert verdict["standings"] == standings


def test_a_retry_makes_one_tournament_and_pays_one_fee(ann):
    body, before = {"game": GAME, "format": "swiss", "entry_fee": 30}, ann.balance
    [id] = {ann.post("/v1/tournaments", body, key="once")["id"] for _ in range(2)}
    with refused(409, "id_reused"):
        ann.post("/v1/tournaments", body | {"entry_fee": 31}, key="once")
    for _ in range(2):
        send(ann, f"/v1/tournaments/{id}", "join", id="mine")
    with refused(409, "already_joined"):
        send(ann, f"/v1/tournaments/{id}", "join")
    assert (ann.balance, [one["id"] for one in ann.items("/v1/me/tournaments")]) == (before - 30, [id])


def test_fees_come_back_on_withdrawal_and_on_cancellation(anyone, ann, bob, cat):
    cup, before = create(ann, listed=False, invited=[cat.id, bob.id]), ann.balance
    with refused(403, "not_invited"):
        send(anyone.register(), cup, "join")
    for player, command in (bob, "join"), (bob, "withdraw"):
        send(player, cup, command)
    assert bob.balance == before
    for player, command in (cat, "join"), (bob, "join"), (ann, "start"):
        send(player, cup, command)
    with bob.feed() as feed:
        assert [one["status"] for one in feed.receive("feed")["tournaments"]] == ["running"]
    bob.wait_for(table := eventually(lambda: bob.get(cup)["table"]), status="playing")
    send(ann, cup, "cancel")
    eventually(lambda: cat.balance == bob.balance == before, "the refunds")
    assert bob.wait_for(table, status="closed")["last_result"]["reason"] == "voided"
    assert not any(cup.endswith(one["id"]) for one in anyone.items("/v1/tournaments", status="cancelled"))


def test_a_fee_that_a_player_lacks_is_refused(ann):
    with refused(409, "insufficient_funds"):
        send(ann, create(ann, entry_fee=ann.balance + 1), "join")


def test_withdrawing_in_a_round_gives_a_walkover_to_an_opponent_who_moves(ann, bob):
    cup = create(ann)
    for player, command in (ann, "join"), (bob, "join"), (ann, "start"):
        send(player, cup, command)
    eventually(lambda: ann.get(cup)["table"], "the table")
    send(ann, cup, "withdraw")
    assert [one["prize"] for one in play_out(cup, [bob])["standings"]] == [200, 0]
    [match] = ann.get(f"{cup}/rounds/1")["matches"]
    assert [(one["player"], one["outcome"]) for one in match["placings"]] == [
        (bob.id, "walkover"),
        (ann.id, "forfeited"),
    ]


def test_it_starts_at_its_time_and_ends_though_nobody_plays(ann, bob):
    soon = (datetime.now(UTC) + timedelta(seconds=5)).isoformat()
    cup = create(ann, starts_at=soon, turn_ms=100, bank_ms=0)
    for player in (ann, bob):
        send(player, cup, "join")
    eventually(lambda: ann.get(cup)["cancellation"] == "no_winner", "the time-outs to end it")
    assert [(one["absent"], one["refunded"]) for one in ann.get(cup)["standings"]] == [(True, True)] * 2


@pytest.mark.parametrize("terms", [{"starts_at": "soon"}, {"format": "league"}, {"max_entrants": 257}])
def test_bad_terms_are_named(ann, terms):
    with refused(422, "invalid_request") as caught:
        create(ann, **terms)
    assert next(iter(terms)) in caught.value.detail


def test_two_who_seek_on_different_nodes_play_and_are_rated(ann, bob, other_node):
    wish, bob = {"game": GAME, "turn_ms": 120_000}, bob.via(other_node)
    with refused(422, "invalid_request"):
        ann.post("/v1/me/seek", wish | {"stake": 11})
    with ann.feed() as feed:
        assert [player.post("/v1/me/seek", wish)["rating"] for player in (ann, bob)] == [1500, 1500]
        table = feed.until("feed", lambda frame: frame["seek"] and frame["seek"]["table"])["seek"]["table"]
    assert (bob.get("/v1/me/seek")["table"], bob.wait_for(table, status="playing")["rated"]) == (table, True)
    ann.send(table, "ready")
    result = bob.send(table, "ready")["last_result"]
    winners = [result["players"][seat]["player"] for seat in result["winners"]]
    for player in ann, bob:
        [own] = eventually(partial(ratings, player), "the game to be rated")
        expected = (1579, 1) if player.id in winners else (1421, 0) if winners else (1500, 0)
        assert (own["rating"], own["wins"], own["provisional"]) == (*expected, True)
        assert own["history"][-1]["rating"] == own["rating"]
    assert bob.id not in [one["player"] for one in bob.items("/v1/leaderboard", game=GAME)]


def ratings(player):
    return player.get(f"/v1/players/{player.id}/ratings")["items"]
