"""Bots, the example, the grant and verification, on a real service."""

import json
import random

import pytest
from croupier_client import AsyncClient, Bot

from tests.client import Client, refused
from tests.processes import croupier, eventually

SHORT = {"videtwolle": {}, "vidrasso": {"target": 1}, "vswp": {"max_hands": 2}}


@pytest.mark.slow
@pytest.mark.parametrize("game", SHORT)
@pytest.mark.anyio
async def test_the_library_plays_a_strong_bot_and_the_game_verifies(ann, game):
    table = ann.create(game, seats=2, pause_ms=0, options=SHORT[game])
    [bot] = ann.send(table, "add_bot")["seats"]
    assert (bot["name"], bot["bot"]) == ("Magpie bot", "strong")
    async with AsyncClient(ann.url, ann.token) as client:
        await Bot(client, lambda view: random.choice(view["you"]["legal"]), games=1).play(table)
    verdict = ann.get(f"/v1/tables/{table}/verification", game=1)
    assert (verdict["ok"], verdict["games"], verdict["judged_through"]) == (True, 1, verdict["head"]["seq"])
    assert [(player["games"], player["revealed"]) for player in verdict["entropy"]] == [(1, 1)]


def test_the_books_balance_with_bots(service, ann):
    table = ann.create("videtwolle", seats=3)
    for level in ("random", "strong"):
        ann.send(table, "add_bot", level=level)
    ann.send(table, "kick", seat=0)
    run = croupier("ledger", "--redis-url", service.redis.url)
    assert run.returncode == 0, run.stdout + run.stderr


def test_only_the_host_adds_a_bot_and_only_of_a_known_level(ann, bob):
    table = ann.create("videtwolle")
    with refused(403, "not_host"):
        bob.send(table, "add_bot")
    with refused(422, "invalid_request"):
        ann.send(table, "add_bot", level="godlike")
    assert ann.view(table)["seats"] == []


def test_a_running_games_verdict_is_the_one_that_verify_gives(ann, bob, tmp_path):
    table = ann.create("videtwolle", seats=2, name="Eyjólfur's \N{PLAYING CARD ACE OF SPADES}")
    for player in (ann, bob):
        player.send(table, "sit", buy_in=100)
    assert ann.get(f"/v1/tables/{table}/verification", game=1)["ok"]
    spectator = Client(ann.url)
    (log := tmp_path / "log").write_bytes(spectator.call("GET", f"/v1/tables/{table}/export?game=1").content)
    assert ann.get(f"/v1/tables/{table}/verification", game=1) == json.loads(
        croupier("verify", log, "--json").stdout
    )
    with refused(404, "not_found"):
        ann.get(f"/v1/tables/{table}/verification", game=2)
    with refused(422, "invalid_request"):
        ann.get(f"/v1/tables/{table}/verification")


def test_a_player_who_lost_everything_can_claim_the_grant(ann, bob):
    everything = ann.balance
    table = ann.create("vidrasso", options={"stake": everything})
    for player in (ann, bob):
        player.send(table, "sit", buy_in=everything)
    assert not ann.get("/v1/me")["can_claim"]
    with refused(409, "not_empty"):
        ann.post("/v1/me/grant", b"")
    ann.send(table, "leave")
    ann.wait_for(table, status="waiting")
    eventually(lambda: ann.get("/v1/me")["can_claim"], "the seat's news to reach the wallet")
    claimed = ann.post("/v1/me/grant", b"")
    assert claimed == ann.get("/v1/me")
    assert (claimed["balance"], claimed["can_claim"]) == (1000, False)
