"""A stream of records that mean nothing, for tests of the log itself."""

import asyncio
from contextlib import asynccontextmanager, suppress

from events.log.record import GENESIS, Unsealed, chained
from events.redis.connection import Unavailable
from events.redis.keys import Stream
from events.store import idempotency
from events.store.pubsub import PubSub
from events.store.reader import StreamReader
from events.store.writer import Append, Derived, StreamWriter

NOTHING = Derived()
PATIENCE_S = 20


class Log:
    def __init__(self, database, name):
        self.database = database
        self.reader = StreamReader(database)
        self.writer = StreamWriter(database)
        self.stream = Stream.named(name)
        self.shard = self.stream.shard
        self.head = GENESIS

    async def call(self, *command):
        return await self.database.call(self.shard, *command)

    async def now(self):
        seconds, microseconds = await self.call("TIME")
        return int(seconds) * 1000 + int(microseconds) // 1000

    async def draft(self, size=1, age_ms=0):
        """A commit that would follow the head. Its salts make it unlike any other."""
        return chained(self.head, await self.now() - age_ms, [Unsealed("noted", b"{}", b"{}")] * size)

    async def offer(self, commit, derived=NOTHING, idempotency_keys=(), idempotency_key=""):
        return await self.writer.append(
            self.stream, self.head, commit, derived, idempotency_keys, idempotency_key
        )

    async def add(self, size=1, derived=NOTHING, idempotency_keys=(), idempotency_key=""):
        commit = await self.draft(size)
        assert await self.offer(commit, derived, idempotency_keys, idempotency_key) is Append.DONE
        self.head = commit[-1].public.head
        return commit

    async def look_up(self, idempotency_key):
        return await idempotency.look_up(self.database, self.stream, idempotency_key)

    async def commits(self):
        return [commit async for commit in self.reader.forwards(self.stream)]

    async def due_at(self, lane):
        score = await self.call("ZSCORE", self.shard.due(lane), self.stream.name)
        return None if score is None else int(float(score))


async def once_available(attempt):
    async with asyncio.timeout(PATIENCE_S):
        while True:
            with suppress(Unavailable):
                return await attempt()
            await asyncio.sleep(0.05)


@asynccontextmanager
async def running(feed):
    task = asyncio.create_task(feed.run())
    try:
        yield feed
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def inbox(feed, channel):
    """Listens, and gives a function that waits for the next thing heard."""
    heard = asyncio.Queue()
    feed.listen(channel, heard.put_nowait)
    return lambda: asyncio.wait_for(heard.get(), PATIENCE_S)


@asynccontextmanager
async def overhearing(log, channel):
    """Gives a list which, once the block ends, holds all that was published during it."""
    messages = []
    async with running(PubSub(log.database)) as feed:
        hear = inbox(feed, channel)
        assert await hear() is None
        yield messages
        await log.call("SPUBLISH", channel, "that is all")
        while (message := await hear()) != b"that is all":
            messages.append(message)
