"""Whatever happens at any tables, each statement adds up, and history agrees with it."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from engine import table as tables
from engine.messages import OPERATOR, SERVICE, Lane, Order, Refusal
from engine.table import commands as c
from engine.table.events import EscrowRefunded
from engine.videtwolle.messages import Ready
from events.log import randomness
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.features.history import history, holdings, statement
from services.features.moderation import operator
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.commit.tables import TABLES
from tests.services.in_process import Routes

GAMES = {"videtwolle": {"build_cap": 1}, "vidrasso": {"target": 1}, "vswp": {"max_hands": 1}}


async def all_of(page, limit):
    found = [await page("", limit)]
    while found[-1].next:
        found.append(await page(found[-1].next, limit))
    assert all(len(one.items) <= limit for one in found)
    return [item for one in found for item in one.items]


async def statement_of(context, player, limit=200, since=0, until=None):
    return await all_of(lambda *rest: statement.page(context, player, since, until, *rest), limit)


class Room:
    """Four people do things at random."""

    def __init__(self, cluster, people, rng):
        self.cluster, self.people, self.rng, self.tables = cluster, people, rng, []
        self.closed = set()

    async def step(self):
        cluster, rng, person = self.cluster, self.rng, self.rng.choice(self.people)
        states = [
            (await cluster.context.tables.read(id)).state for id in self.tables if id not in self.closed
        ]
        self.closed |= {state.id for state in states if state.status == "closed"}
        if len(open_ := [state for state in states if state.status != "closed"]) < 2:
            game = rng.choice([*GAMES, *["videtwolle"] * 5])
            seats = 2 if game == "vidrasso" else rng.choice([2, 3])
            listed, options = rng.random() < 0.5, GAMES[game]
            self.tables.append(
                await cluster.table(
                    person, game=game, seats=seats, pause_ms=0, listed=listed, options=options
                )
            )
            return
        state = rng.choice(open_)
        rolled_over = state.status == "waiting" and state.escrow
        what = rng.choice(
            ["close", "leave", "on"]
            if rolled_over
            else ["on"] * 30 + ["close", "leave", "void", "grant", "top up", "bot"]
        )
        host = next((one for one in self.people if one.id == state.host), person)
        with suppress(Refusal):
            match what:
                case "close" | "bot":
                    await submit(
                        cluster.context, state.id, host, c.Close() if what == "close" else c.AddBot()
                    )
                case "leave" | "top up":
                    await submit(
                        cluster.context, state.id, person, c.Leave() if what == "leave" else c.TopUp(7)
                    )
                case "void":
                    await orders.to_table(cluster.context, state.id, Order(OPERATOR, c.Void()))
                case "grant":
                    await operator.grant(cluster.context, person.id, rng.randrange(1, 500), None)
                case "on" if state.status == "waiting" and not tables.scheduling.next_deal_at(state):
                    await submit(cluster.context, state.id, person, c.Sit(200))
                case "on":
                    await self.play_on(state)

    async def play_on(self, state):
        if state.status == "playing" and state.dealt.clocks:
            seat = min(state.dealt.clocks)
            legal = tables.legal(state, seat)
            move = Ready() if Ready() in legal and self.rng.random() < 0.8 else self.rng.choice(legal)
            await orders.to_table(self.cluster.context, state.id, Order(state.seats[seat].player, move))
        else:
            [chore] = (due.command for due in tables.due(state) if due.lane is Lane.CHORE)
            await orders.to_table(self.cluster.context, state.id, Order(SERVICE, chore))

    async def close_all(self):
        context = self.cluster.context
        for id in self.tables:
            with suppress(Refusal):
                await orders.to_table(context, id, Order(OPERATOR, c.Void()))
            if (state := await self.cluster.state(id)).status == "settling":
                await self.play_on(state)
            if (state := await self.cluster.state(id)).status != "closed" and state.host:
                await orders.to_table(context, id, Order(state.host, c.Close()))
            await self.cluster.work(TABLES.stream(id), Lane.TRANSFER, context)


async def check(context, player, rng):
    """Gives the kinds of item that were met."""
    wallet = (await context.wallets.read(player)).state
    items = await statement_of(context, player)
    assert (wallet.tables, sum(item.amount for item in items)) == ([], wallet.balance)
    assert [item.at for item in items] == sorted((item.at for item in items), reverse=True)
    assert await statement_of(context, player, limit=rng.choice([1, 2, 5])) == items
    since, until = sorted(rng.choice(items).at + rng.choice([0, 1]) for _ in range(2))
    assert await statement_of(context, player, 3, since, until) == [
        one for one in items if since <= one.at < until
    ]

    by_table = Counter()
    for game in await all_of(
        lambda *rest: history.page(context, player, True, 0, None, *rest), rng.choice([2, 50])
    ):
        own = history.part_of(player, game)
        by_table[game.table] += own.won - own.paid + (game.refunded or 0)
    for item in items:
        by_table[item.table] -= item.amount if item.table else 0
    assert not any(by_table.values()), by_table
    return {item.reason if item.reason == "voided" else item.kind for item in items}


@pytest.mark.slow
async def test_every_statement_adds_up_whatever_happens(cluster, folder, monkeypatch):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    met = set()
    for seed in range(8):
        rng = Random(seed)
        monkeypatch.setattr(randomness, "seed", lambda rng=rng: rng.randbytes(32).hex())
        room = Room(
            cluster, [await cluster.player(f"{name} {seed}") for name in ("Ann", "Bob", "Cat", "Dan")], rng
        )
        for step in range(500):
            await room.step()
            if step % 25 == 0 and (held := await holdings.of(cluster.context, player := room.people[0].id)):
                assert sum(item.amount for item in await statement_of(cluster.context, player)) == held.total
                met |= {"in play" for one in held.tables if one.in_play}
        await room.close_all()
        if seed % 2:
            await cluster.archive()
        for person in room.people:
            met |= await check(cluster.node(), person.id, rng)
        for table in room.tables:
            refunds = await cluster.events(TABLES.stream(table), EscrowRefunded)
            met |= {"to a wallet" for refund in refunds if refund.seat is None}
    assert met == {"grant", "game", "voided", "refund", "to a wallet", "in play"}


async def test_the_newest_page_says_where_the_isk_is_at_every_stage_of_a_game(cluster):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    table, routes = await cluster.table(ann, name="Friday"), Routes(cluster)
    path = f"/v1/players/{ann.id}/statement"

    async def at_the_table():
        page = await routes.get(path)
        held = page["holdings"]
        assert (held["total"], held["wallet"]) == (sum(item["amount"] for item in page["items"]), 900)
        assert page["names"] == {table: "Friday"}
        return [(one["stack"], one["in_play"]) for one in held["tables"]]

    await submit(cluster.context, table, ann, c.Sit(100))
    assert await at_the_table() == [(100, 0)]
    await submit(cluster.context, table, bob, c.Sit(100))
    assert await at_the_table() == [(90, 10)]
    await cluster.finish_game(table, [ann, bob])
    won = history.part_of(ann.id, (await cluster.state(table)).last_result).won
    assert await at_the_table() == [(90, won)]
    await cluster.work(TABLES.stream(table), Lane.CHORE)
    assert await at_the_table() == [(90 + won, 0)]

    assert "holdings" not in await routes.get(path, cursor=(await routes.get(path, limit=1))["next"])
    assert (await routes.get(f"/v1/players/{ann.id}/games"))["names"] == {table: "Friday"}


async def test_the_refund_for_a_paused_game_that_a_restore_voided_is_still_in_play(cluster):
    table, (ann, _) = await cluster.seated("Ann", "Bob")
    for order in Order(OPERATOR, c.Pause()), Order(SERVICE, c.Restore(backup_at=0)):
        await orders.to_table(cluster.context, table, order)
    page = await Routes(cluster).get(f"/v1/players/{ann.id}/statement")
    assert page["holdings"]["tables"] == [{"table": table, "stack": 390, "in_play": 10}]
    assert page["holdings"]["total"] == sum(item["amount"] for item in page["items"]) == 1000
