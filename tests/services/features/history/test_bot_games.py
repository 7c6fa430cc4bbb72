"""A house bot's history, which comes from its table."""

import asyncio

from engine.messages import Lane
from engine.table.commands import AddBot, Kick, Start
from engine.videtwolle.messages import Ready
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from tests.services.in_process import Routes


async def test_it_holds_just_the_games_that_the_bot_was_dealt_into(cluster):
    table, people = await cluster.seated("Ann", "Bob", seats=3, pause_ms=0)
    stream, routes = TABLES.stream(table), Routes(cluster)

    async def play(count):
        for _ in range(count):
            for person in people:
                await submit(cluster.context, table, person, Ready())
            while (await cluster.state(table)).status == "playing":
                await cluster.work(stream, Lane.BOT)
            await cluster.work(stream, Lane.CHORE)
            await asyncio.sleep(0.002)

    await submit(cluster.context, table, people[0], Start())
    await play(2)
    bot = (await submit(cluster.context, table, people[0], AddBot())).state.seats[2].player
    await play(3)
    path = f"/v1/players/{bot}/games"
    assert [one["number"] for one in (await routes.whole(path, limit=1))[0]] == [5, 4]
    await submit(cluster.context, table, people[0], Kick(2))
    await play(4)
    await cluster.work(stream, Lane.TRANSFER)

    games, _ = await routes.whole(path, limit=2)
    assert [one["number"] for one in games] == [6, 5, 4]
    between = {"since": games[1]["ended_at"], "until": games[0]["ended_at"]}
    assert (await routes.get(path, **between))["items"] == [games[1]]
    assert (await routes.get(path, cursor="ffff", token=None))["items"] == games
    lines, _ = await routes.whole(f"/v1/players/{bot}/statement")
    assert sum(line["amount"] for line in lines) == (await cluster.node().wallets.read(bot)).state.balance
