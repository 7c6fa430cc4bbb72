"""What a player is told of their tables."""

import asyncio
import re
from unittest.mock import AsyncMock

import pytest

from engine.messages import OPERATOR, Lane, Order
from engine.table import commands as c
from engine.table.settings import DAY_MS
from engine.videtwolle.messages import Ready
from services.features.tables import attendance
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.commit.tables import TABLES
from tests.engine.race import Run
from tests.services.cluster import running

pytestmark = pytest.mark.usefixtures("race")


async def told(cluster, player):
    return [(news.kind, news.text) for news in await cluster.notices(player)]


async def settle(cluster, table):
    await cluster.work(TABLES.stream(table), Lane.CHORE)


async def test_each_player_is_told_how_a_game_ended_once_it_is_settled(cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob", game="race", name="Cosy {0}")
    await submit(cluster.context, table, ann, Run(0))
    await submit(cluster.context, table, bob, Run(1))
    assert await told(cluster, ann) == []
    await settle(cluster, table)
    lost, won = (await cluster.state(table)).last_result.players
    assert await told(cluster, ann) == [
        ("game_ended", f"You lost game 1 at “Cosy {{0}}”. You paid {lost.paid} ISK.")
    ]
    [news] = await cluster.notices(bob)
    assert news.text == f"You won game 1 at “Cosy {{0}}”. You paid {won.paid} ISK and took {won.won} ISK."
    assert (news.table, news.tournament) == (table, "")


async def test_a_player_who_is_connected_to_the_table_is_spared_its_games_but_not_a_kick(cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob")
    node = cluster.node()
    async with running(node.pubsub.run()):
        with attendance.present(node, table, bob.id), attendance.present(node, "another", ann.id):
            while not await attendance.among(cluster.context, [(table, bob.id)]):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            await cluster.finish_game(table, [ann, bob])
            await settle(cluster, table)
            await submit(cluster.context, table, ann, c.Kick(1))
            assert [kind for kind, _ in await told(cluster, bob)] == ["kicked"]
            assert [kind for kind, _ in await told(cluster, ann)] == ["game_ended"]
        while await attendance.among(cluster.context, [(table, bob.id)]):  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_one_whose_time_ran_out_is_told_even_if_they_seem_to_be_connected(cluster, monkeypatch):
    table, people = await cluster.seated("Ann", "Bob", turn_ms=100)
    stream = TABLES.stream(table)

    async def everyone(_, pairs):
        return set(pairs)

    monkeypatch.setattr(attendance, "among", everyone)
    while (await cluster.state(table)).status != "waiting":
        await cluster.context.clock.read(stream.shard)
        await cluster.work(stream, Lane.CLOCK)
    for player in people:
        [(_, text)] = await told(cluster, player)
        assert re.search("game 1 at “Videtwolle”, (after|though) your time ran out. You paid 10 ISK", text)


async def test_a_lost_seat_and_the_game_that_it_ended_are_one_notice(cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob", turn_ms=100, max_timeouts=1, name="Quick")
    stream, slow = TABLES.stream(table), await cluster.to_act(table, [ann, bob])
    while (await cluster.state(table)).seat_of(slow.id):
        await cluster.context.clock.read(stream.shard)
        await cluster.work(stream, Lane.CLOCK)
        await settle(cluster, table)
    [(kind, text)] = await told(cluster, slow)
    stack = (await cluster.wallet(slow)).balance - 600
    assert kind == "seat_lost"
    assert "game 1 at “Quick”" in text
    assert text.endswith(
        f"as your time ran out too often. Your stack of {stack} ISK went back to your wallet."
    )


@pytest.mark.parametrize(
    ("command", "kind", "cause"),
    [
        (c.Kick(1), "kicked", "The host removed you from “Den”."),
        (c.Close(), "table_closed", "“Den” closed, on the host's order."),
    ],
)
async def test_what_the_host_does_is_told_to_the_others_and_not_to_the_host(command, kind, cause, cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob", seats=3, name="Den")
    await submit(cluster.context, table, ann, command)
    assert await told(cluster, bob) == [(kind, f"{cause} Your stack of 400 ISK went back to your wallet.")]
    assert await told(cluster, ann) == []


async def test_leaving_is_no_news_unless_the_stack_comes_home_later(cluster):
    table, (ann, bob, cat) = await cluster.seated("Ann", "Bob", "Cat", seats=4, name="Den")
    await submit(cluster.context, table, cat, c.Leave())
    await submit(cluster.context, table, ann, c.Start())
    await submit(cluster.context, table, bob, c.Leave())
    await cluster.finish_game(table, [ann])
    await settle(cluster, table)
    assert await told(cluster, cat) == []
    [(kind, text)] = await told(cluster, bob)
    stack = (await cluster.wallet(bob)).balance - 600
    assert kind == "game_ended"
    assert text.endswith(f"You have left “Den”. Your stack of {stack} ISK went back to your wallet.")


async def test_the_operators_pause_and_its_end_are_told(cluster):
    table, (ann, _) = await cluster.seated("Ann", "Bob")
    for command in c.Pause(), c.Resume():
        await orders.to_table(cluster.context, table, Order(OPERATOR, command))
        await asyncio.sleep(0.002)
    assert [kind for kind, _ in await told(cluster, ann)] == ["table_paused", "table_resumed"]


async def test_the_houses_bots_are_told_nothing(cluster, redis):
    table, [ann] = await cluster.seated("Ann")
    await submit(cluster.context, table, ann, c.AddBot())
    await submit(cluster.context, table, ann, Ready())
    while (await cluster.state(table)).status == "playing":
        await cluster.work(TABLES.stream(table), Lane.BOT, cluster.context)
    await orders.to_table(cluster.context, table, Order(OPERATOR, c.Close()))
    await settle(cluster, table)
    assert [kind for kind, _ in await told(cluster, ann)] == ["table_closed"]
    assert len(redis.keys("*:notices:*")) == 1


async def test_a_slow_table_tells_even_those_who_are_connected(cluster, monkeypatch):
    table, people = await cluster.seated("Ann", "Bob", turn_ms=DAY_MS)
    monkeypatch.setattr(attendance, "among", AsyncMock(side_effect=lambda _, pairs: set(pairs)))
    await cluster.finish_game(table, people)
    await settle(cluster, table)
    assert [kind for kind, _ in await told(cluster, people[0])] == ["game_ended"]


async def test_a_kick_in_mid_game_is_told_at_once_and_only_once(cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob")
    await submit(cluster.context, table, ann, c.Kick(1))
    assert [kind for kind, _ in await told(cluster, bob)] == ["kicked"]
    await cluster.finish_game(table, [ann, bob])
    await settle(cluster, table)
    assert [kind for kind, _ in await told(cluster, bob)] == ["kicked", "game_ended"]


async def test_one_whose_opponent_has_gone_is_told_why_they_won_and_that_they_still_sit(cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob", game="vidrasso", hosted=False)
    await submit(cluster.context, table, bob, c.Leave())
    await settle(cluster, table)
    [(_, text)] = await told(cluster, ann)
    assert text.startswith("You won game 1 at “Vidrasso”, as everyone else had gone.")
    assert text.endswith("Your opponent has left “Vidrasso”, where you still have a seat.")
