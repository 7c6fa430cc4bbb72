"""People play at random, some shards go back to earlier snapshots, play goes on, and the books are mended."""

import asyncio
from contextlib import suppress
from random import Random

import pytest

from engine import table as rules
from engine.messages import OPERATOR, SERVICE, Lane, Order, Refusal
from engine.table import commands as c
from engine.tournament import commands as t
from engine.tournament.settings import Terms
from engine.videtwolle.messages import Ready
from events.log import randomness
from events.redis.connection import Unavailable
from events.redis.keys import SHARDS
from services.features.history import statement
from services.features.integrity.job import Request, audit_tables
from services.features.registry import FEATURES
from services.features.tables import tables
from services.features.tournaments import tournaments
from services.features.wallets.ledger.mending import Mending, mend
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.errors import NotFound
from services.platform.rebuild import rebuild
from tests.services.cluster import befall, lost_reply, lost_request
from tests.services.features.wallets.mending.losses import (
    roll_back,
    snapshot,
    sound_books,
    states,
    undated_ids,
)


class Club:
    """People who come, play and go at tables and in tournaments, on a node whose appends sometimes fail."""

    def __init__(self, cluster, rng):
        self.cluster, self.context, self.rng = cluster, cluster.context, rng
        self.people, self.tables, self.cups = [], [], []

    async def play(self, steps):
        for _ in range(steps):
            if self.rng.random() < 0.1:
                kind = self.rng.choice(["table", "tournament", "wallet"])
                befall(self.context, kind, self.rng.choice([lost_reply, lost_request]))
            with suppress(Refusal, NotFound, Unavailable):
                await self.step()
            self.context.database.mishaps.clear()

    async def forget_what_was_lost(self):
        """People who have lost their wallets are replaced, and nobody goes to a lost table."""
        left = {stream.id for stream in await self.context.reader.streams()}
        self.people = [person for person in self.people if person.id in left]
        self.tables, self.cups = ([id for id in ids if id in left] for ids in (self.tables, self.cups))

    async def step(self):
        rng = self.rng
        if len(self.people) < 3 or rng.random() < 0.02:
            return self.people.append(await self.cluster.player(f"Player {rng.randrange(12)}"))
        person = rng.choice(self.people)
        if not self.tables or rng.random() < 0.05:
            options = {"seats": rng.choice([2, 3]), "pause_ms": 0, "options": {"build_cap": 1}}
            return self.tables.append(await self.cluster.table(person, **options))
        if not self.cups or rng.random() < 0.03:
            terms = Terms("videtwolle", "knockout", entry_fee=rng.randrange(200), pause_ms=0)
            return self.cups.append((await tournaments.create(self.context, person, terms, None)).state.id)
        return await (self.at_a_table if rng.random() < 0.75 else self.in_a_tournament)(person)

    async def at_a_table(self, person):
        rng = self.rng
        table = (await self.context.tables.read(rng.choice(self.tables[-3:]))).state
        stack = rng.randrange(50, 700, 100)  # which is the command's id too, so that some are late retries
        sit, top_up = c.Sit(stack, id=str(stack)), c.TopUp(rng.randrange(1, 99))
        if rng.random() < 0.3:
            await self.play_on(table)
        elif rng.random() < 0.1:
            host = next((one for one in self.people if one.id == table.host), person)
            await tables.submit(self.context, table.id, host, rng.choice([c.AddBot(), c.AddBot(), c.Close()]))
        else:
            command = rng.choice([top_up, c.Leave(), c.Leave()]) if table.seat_of(person.id) else sit
            await tables.submit(self.context, table.id, person, command)

    async def in_a_tournament(self, person):
        cup = (await self.context.tournaments.read(self.rng.choice(self.cups[-2:]))).state
        if cup.status != "open":
            for lane in TOURNAMENTS.lanes:
                await self.cluster.work(TOURNAMENTS.stream(cup.id), lane, self.context)
            for pairing in cup.rounds[-1].unfinished if cup.status == "running" else ():
                await self.play_on((await self.context.tables.read(pairing.table)).state)
        elif self.rng.random() < 0.15:
            await orders.submit(self.context, self.context.tournaments, cup.id, Order(cup.host, t.Start()))
        else:
            command = t.Withdraw() if person.id in cup.entrants else t.Join()
            await tournaments.submit(self.context, cup.id, person, command)

    async def play_on(self, table):
        for seat in table.dealt.clocks if table.status == "playing" else ():
            await orders.to_table(self.context, table.id, Order(table.seats[seat].player, Ready()))
        for lane in Lane.CHORE, Lane.TRANSFER:
            await self.cluster.work(TABLES.stream(table.id), lane, self.context)

    async def go_home(self):
        """Every tournament is cancelled and every table is closed."""
        for stream, state in (await states(self.context)).items():
            if stream.type == TOURNAMENTS.name and state.status in ("open", "running"):
                await orders.submit(
                    self.context, self.context.tournaments, stream.id, Order(OPERATOR, t.Cancel())
                )
            elif stream.type == TABLES.name and state.status != "closed":
                for order in (
                    Order(SERVICE, c.CallOff()),
                    Order(OPERATOR, c.Close()),
                    Order(OPERATOR, c.Void()),
                ):
                    with suppress(Refusal):
                        await orders.to_table(self.context, stream.id, order)
                for due in rules.due(await self.cluster.state(stream.id)):
                    if due.lane is Lane.CHORE:
                        await orders.to_table(self.context, stream.id, Order(SERVICE, due.command))


async def statement_total(context, player):
    total, cursor = 0, ""
    while cursor is not None:
        page = await statement.page(context, player, 0, None, cursor, 200)
        total, cursor = total + sum(item.amount for item in page.items), page.next
    return total


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed", [0, 4, *(pytest.param(n, marks=pytest.mark.thorough) for n in (1, 2, 3, *range(5, 24)))]
)
async def test_whatever_shards_lose_the_books_can_be_mended(
    cluster, redis, redis_url, seed, monkeypatch, tmp_path
):
    rng = Random(seed)
    monkeypatch.setattr(randomness, "seed", lambda: rng.randbytes(32).hex())
    monkeypatch.setattr("services.features.accounts.ids.token_hex", lambda size: rng.randbytes(size).hex())
    club, repairs = Club(cluster, rng), []
    with undated_ids():
        await club.play(rng.randrange(5, 60))
        while len(repairs) < 10:
            losing, saved = rng.sample(SHARDS, 8), {}
            for shard in losing:
                saved[shard] = snapshot(redis, f"{shard.prefix}*")
                await club.play(10)
            for shard in losing:
                roll_back(redis, saved[shard], f"{shard.prefix}*")
            await club.forget_what_was_lost()
            await club.play(30)
            (done, books), _ = await asyncio.gather(mend(cluster.worker()), club.play(20))
            assert (books.differences, done.unmended) == ([], [])
            repairs += done.repairs
    assert (await mend(cluster.worker()))[0] == Mending()
    await sound_books(cluster)

    await club.go_home()
    books = await sound_books(cluster)
    assert books.wallets == books.grants
    found = await states(cluster.context)
    for stream, wallet in found.items():
        if stream.type == WALLETS.name and not wallet.sponsor:
            assert await statement_total(cluster.context, wallet.id) == wallet.balance
    ids = [stream.id for stream in found if stream.type == TABLES.name]
    verdicts = await asyncio.to_thread(audit_tables, Request(redis_url, "", 0, False), ids, tmp_path / "rows")
    assert {verdict.outcome for verdict in verdicts} == {"sound"}
    await cluster.context.clock.read_each(SHARDS)  # gives every shard a heartbeat, as a real node does
    rebuilt = await rebuild(cluster.context.database, FEATURES)
    assert (rebuilt.written, rebuilt.removed, rebuilt.failures) == (0, 0, {})
