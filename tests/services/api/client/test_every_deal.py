"""The library's entropy goes into every deal, with or without a `table` block."""

import asyncio

import pytest
from croupier_client import AsyncClient, Bot, Client

from tests.end_to_end.play import GAME
from tests.processes import PATIENCE_S, eventually
from tests.services.service_orders import restore

QUICK = {"game": GAME, "pause_ms": 0, "turn_ms": 600_000}


def revealed(anyone, table):
    return [record["data"].get("revealed") for record in anyone.records(table, "game_started")]


@pytest.mark.anyio
async def test_bots_reveal_in_every_deal_of_a_tournament_with_no_pause(anyone, ann, bob):
    async with AsyncClient(ann.url, ann.token) as one, AsyncClient(bob.url, bob.token) as other:
        cup = (await one.create_tournament(format="swiss", rounds=2, games=2, **QUICK))["id"]
        for client, command in (one, "join"), (other, "join"), (one, "start"):
            await client.send_to_tournament(cup, command)
        bots = [Bot(client, lambda view: {"type": "ready"}) for client in (one, other)]
        await asyncio.wait_for(asyncio.gather(*(bot.enter(cup) for bot in bots)), PATIENCE_S)
        tables = [(await one.tournament_round(cup, number))["matches"][0]["table"] for number in (1, 2)]
    assert [revealed(anyone, table) for table in tables] == [[[0, 1], [0, 1]]] * 2


def test_a_challenger_reveals_without_opening_the_table(ann, bob):
    with Client(ann.url, ann.token) as client:
        challenge = client.challenge(bob.name, **QUICK)
        table = bob.post(f"/v1/challenges/{challenge['id']}/accept", {})["table"]
        assert ann.wait_for(table, status="playing")["you"]["revealed"]


def test_it_commits_again_when_the_device_that_took_over_hangs_up(ann, bob):
    table = ann.create(seats=2, reveal_ms=60_000, **QUICK)
    with Client(ann.url, ann.token) as laptop, laptop.table(table) as live:
        live.sit(100)
        with Client(ann.url, ann.token) as phone, phone.table(table):
            eventually(lambda: len(ann.records(table, "entropy_committed")) >= 2)
        eventually(lambda: laptop._client._secrets.holds(ann.view(table)["you"]["commitment"]))
        bob.send(table, "sit", buy_in=100)
        assert ann.wait_for(table, game_number=1)["you"]["revealed"]


def test_it_goes_on_revealing_after_its_block_has_ended_and_after_a_restore(service, ann, bob):
    table = ann.create(seats=2, **QUICK)
    with Client(ann.url, ann.token) as client:
        with client.table(table) as live:
            live.sit(100)
        bob.send(table, "sit", buy_in=100)
        ann.wait_for(table, game_number=1)
        restore(service.redis.url, table)
        ann.wait_for(table, game_number=2)
    assert revealed(ann, table) == [[0], [0]]


@pytest.mark.anyio
async def test_a_quick_pairing_that_is_cancelled_stops_seeking(ann):
    async with AsyncClient(ann.url, ann.token) as client:
        seeking = asyncio.create_task(client.quick_pair("vswp"))
        async for feed in client.feed():
            if feed["seek"]:
                break
        seeking.cancel()
        await asyncio.gather(seeking, return_exceptions=True)
        assert (await anext(client.feed()))["seek"] is None
