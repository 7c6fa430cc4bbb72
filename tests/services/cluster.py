"""Nodes and workers inside the test's own process, on one real Redis.

    async def test_something(cluster):
        one, two = cluster.node(), cluster.node()
        table, (ann, bob) = await cluster.seated("Ann", "Bob")
        await submit(one, table, ann, Ready())
        await cluster.work(TABLES.stream(table), Lane.CHORE)

Nothing runs in the background: a worker works, and a node sends a heartbeat, only when a test makes it.
"""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager, suppress

import pytest

from engine.messages import Lane, Refusal
from engine.table.commands import Sit
from engine.table.events import PlayerSeated, StackToppedUp
from engine.table.settings import Settings as TableSettings
from engine.videtwolle.messages import Ready
from engine.wallet.events import IskAdjusted, IskGranted, IskReceived
from events.log.record import GENESIS, Unsealed, canonical, chained
from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.store.due import Lease
from events.store.writer import Append, Derived
from services.features.accounts import labels, players
from services.features.journal.feature import fill
from services.features.notices import delivery, notices
from services.features.registry import CONSUMERS, MIGRATIONS, PROJECTIONS, WORK
from services.features.tables.tables import create_table, submit
from services.platform.archiving.drain import drain
from services.platform.commit import loading
from services.platform.commit.journal import JOURNALS, OPERATOR_LOGS
from services.platform.commit.registry import type_of
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.journal.consuming import catch_up
from services.platform.migrations import migrate
from services.platform.settings import Settings
from services.platform.work.due_work import DueWork
from tests.engine.race import Run

GRANT = 1000
BUY_IN = 400


class Stall:
    """Holds an append back, as if its process stood still."""

    def __init__(self):
        self.reached = asyncio.Event()
        self.released = asyncio.Event()

    async def __call__(self, append):
        self.reached.set()
        await self.released.wait()
        return await append()


async def lost_request(append):
    raise Unavailable("the request was lost")


async def lost_reply(append):
    await append()
    raise Unavailable("the reply was lost")


class Unreliable(Database):
    """A database on which a mishap can be set for the next append to a table, or to a wallet."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.mishaps = defaultdict(list)

    async def run(self, shard, script, keys, args):
        def send():
            return Database.run(self, shard, script, keys, args)

        waiting = self.mishaps[args[0].partition(":")[0]] if script is scripts.APPEND else None
        return await (waiting.pop(0)(send) if waiting else send())


def befall(context, kind, mishap):
    context.database.mishaps[kind].append(mishap)
    return mishap


async def refusal(awaitable):
    """The code with which it is refused."""
    with pytest.raises(Refusal) as raised:
        await awaitable
    return raised.value.code


async def outcomes(*awaitables):
    """Runs them at once, and gives for each "ok" or the code of its refusal."""

    async def outcome(awaitable):
        try:
            await awaitable
        except Refusal as refused:
            return refused.code
        return "ok"

    return await asyncio.gather(*map(outcome, awaitables))


async def settling(cluster, *names, **settings):
    table, people = await cluster.seated(*(names or ("Ann", "Bob")), **settings)
    await cluster.finish_game(table, people)
    assert (await cluster.state(table)).status == "settling"
    return TABLES.stream(table)


@asynccontextmanager
async def running(*coroutines):
    tasks = list(map(asyncio.create_task, coroutines))
    try:
        async with asyncio.timeout(30):
            yield
    finally:
        for task in tasks:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


class Cluster:
    def __init__(self, redis_url):
        self._settings = Settings(redis_url=redis_url, starting_balance=GRANT)
        self._contexts = []
        self.context = self.node()
        """Sets the scene, so that the nodes under test start with empty caches."""

    def node(self, *, serves_players=True):
        database = Unreliable.at(self._settings.redis_url)
        self._contexts.append(Context(self._settings, database, PROJECTIONS, serves_players=serves_players))
        self._contexts[-1].is_migrated.set()
        return self._contexts[-1]

    def worker(self):
        return self.node(serves_players=False)

    async def close(self):
        for context in self._contexts:
            await context.database.close()

    async def player(self, name):
        wallet, _ = await players.register(self.context, name)
        return wallet

    async def renamed(self, player, name):
        await players.rename(self.context, player.id, name)
        return player

    async def name_of(self, player):
        return await labels.name_of(self.node(), player.id)

    async def table(self, host, **settings):
        """Unless told otherwise, it has two seats, no timer and an hour between games."""
        chosen = {"game": "videtwolle", "seats": 2, "turn_ms": None, "pause_ms": 3_600_000} | settings
        return (await create_table(self.context, host, TableSettings(**chosen), None)).state.id

    async def seated(self, *names, **settings):
        """A table's id, and its players in order of seat. If they fill it, a game is under way."""
        people = [await self.player(name) for name in names]
        table = await self.table(people[0], **settings)
        for person in people:
            await submit(self.context, table, person, Sit(BUY_IN))
        return table, people

    async def finish_game(self, table, people):
        for person in people:
            with suppress(Refusal):  # they are Ready already
                await submit(self.context, table, person, Ready())

    async def race(self, winner, loser, **settings):
        """Plays and settles a game of the toy race, which must be registered. Returns its table's id."""
        table = await self.table(loser, **{"game": "race", "rated": True} | settings)
        for person, command in (loser, Sit(10)), (winner, Sit(10)), (loser, Run(0)), (winner, Run(1)):
            await submit(self.context, table, person, command)
        await self.work(TABLES.stream(table), Lane.CHORE, self.context)
        await asyncio.sleep(0.002)  # so that no two games end at the same time
        return table

    async def play_games(self, count, table, people):
        """At a table with no pause. The game after these is left running."""
        for _ in range(count):
            await self.finish_game(table, people)
            await self.work(TABLES.stream(table), Lane.CHORE, self.context)

    async def work(self, stream, lane, worker=None):
        """Runs one job, whether or not anything is due."""
        worker, now = worker or self.worker(), await self.now(stream)
        # A worker's estimate of the time can lag a node's. It would then leave a chore for the next job.
        while (await worker.clock.recent(stream.shard)).now < now:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        await DueWork(worker, WORK).run([Lease(stream.shard, lane, stream.name, ends_at=0)])

    async def journal(self, worker=None):
        """Does what workers do twice a second: fills the journal, and brings its consumers up to date."""
        worker = worker or self.worker()
        await fill(worker)
        for consumer in CONSUMERS:
            await catch_up(worker, consumer)

    async def notices(self, player):
        """Does what workers do twice a second, and returns the player's news, oldest first."""
        await delivery.deliver(self.worker())
        return [kept.news for kept in await notices.read(self.context, player.id)]

    async def migrate(self):
        """Does what an API node does as it starts."""
        return await migrate(self.node(), (one for one in MIGRATIONS if one.holds_requests))

    async def archive(self, older_than_s=0):
        """Does what `croupier archive` does, in a service that has an archive."""
        report = await drain(self.node().database, older_than_s=older_than_s)
        assert report.failures == {}
        return report

    async def state(self, table):
        return (await loading.load(self.context.reader, TABLES, TABLES.stream(table))).state

    async def wallet(self, player):
        return (await loading.load(self.context.reader, WALLETS, WALLETS.stream(player.id))).state

    async def to_act(self, table, people):
        [seat] = (await self.state(table)).dealt.clocks
        return people[seat]

    async def events(self, stream, of=object):
        kind = type_of(stream)
        history = loading.history(self.context.reader, kind, stream)
        return [event async for events, _ in history for event in events if isinstance(event, of)]

    async def call(self, stream, *command):
        return await self.context.database.call(stream.shard, *command)

    async def now(self, stream):
        seconds, microseconds = await self.call(stream, "TIME")
        return int(seconds) * 1000 + int(microseconds) // 1000

    async def wait_until(self, stream, at):
        """Until Redis's clock is past this, and with it every node's."""
        await asyncio.sleep((at + 20 - await self.now(stream)) / 1000)

    async def due_at(self, stream, lane: Lane):
        score = await self.call(stream, "ZSCORE", stream.shard.due(lane), stream.name)
        return None if score is None else int(float(score))

    async def heads(self):
        reader = self.context.reader
        return {s.name: (await anext(reader.backwards(s)))[-1].public.head for s in await reader.streams()}

    async def forge(self, stream, type, data):
        """Appends a record that no decider made, as a newer version might."""
        writer = self.context.writer
        head = (await self.heads()).get(stream.name, GENESIS)
        commit = chained(head, await self.now(stream), [Unsealed(type, canonical(data))])
        assert await writer.append(stream, head, commit, Derived()) is Append.DONE

    async def in_transit(self):
        """The ISK between streams, once it is shown that grants = wallets + stacks + Escrow + that."""
        granted = held = 0
        sent, arrived = {}, set()
        for stream in await self.context.reader.streams():
            kind = type_of(stream)
            state = (await loading.load(self.context.reader, kind, stream)).state
            events = await self.events(stream)
            if kind in (JOURNALS, OPERATOR_LOGS):
                continue
            sent |= {transfer: leg.amount for transfer, leg in state.outbox.items()}
            if kind is WALLETS:
                granted += sum(
                    event.amount for event in events if isinstance(event, IskGranted | IskAdjusted)
                )
                arrived |= {event.transfer for event in events if isinstance(event, IskReceived)}
                held += state.balance
            else:
                arrived |= {e.transfer for e in events if isinstance(e, PlayerSeated | StackToppedUp)}
                held += state.escrow + sum(seat.stack for seat in state.seats.values())
        moving = sum(amount for transfer, amount in sent.items() if transfer not in arrived)
        assert granted == held + moving, f"{granted} ISK granted, {held} held and {moving} in transit"
        return moving
