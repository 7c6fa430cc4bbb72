"""How far the journal is behind the outboxes, and each consumer behind the journal."""

import asyncio
from collections.abc import Sequence
from typing import Any

from engine.journal.events import size_at
from events.log.record import GENESIS, decode_commit
from events.redis.keys import Shard
from events.store.omissions import Omissions
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL
from services.platform.context import Context
from services.platform.journal.consumer import Consumer, Progress
from services.platform.journal.store import ConsumerStore
from services.platform.telemetry.survey import ConsumerHealth, JournalHealth


async def of_journal(context: Context, consumers: Sequence[Consumer[Any]], now: int) -> JournalHealth:
    """Raises `Unavailable` if the journal's own shard is down. Other shards that are down are left out."""
    database, omissions = context.database, Omissions(context.database)

    async def waiting_in(shard: Shard) -> tuple[int, int]:
        count, oldest = await asyncio.gather(
            database.call(shard, "ZCARD", shard.index(outbox.INDEX)),
            database.call(shard, "ZRANGE", shard.index(outbox.INDEX), 0, 0),
        )
        return count, max((now - outbox.time_of(member) for member in oldest), default=0)

    async def of_consumer(consumer: Consumer[Any]) -> ConsumerHealth:
        store = ConsumerStore(database, consumer)
        progress = store.progress_in((await store.read())[0]) or Progress(consumer.version, GENESIS)
        reached = max(1, progress.head.seq)
        following = await context.reader.in_redis(JOURNAL, reached + 1, most=1)
        lag_ms = max((now - decode_commit(commit)[0].public.at for commit in following), default=0)
        behind = max(0, size - size_at(reached))
        return ConsumerHealth(
            consumer.name, behind, max(0, lag_ms), progress.set_aside, progress.latest_set_aside
        )

    size = size_at((await context.reader.head(JOURNAL))[0].seq)
    counts, ages_ms = zip(*(await omissions.from_each(waiting_in)).values(), strict=True)
    return JournalHealth(
        size, sum(counts), max(0, *ages_ms), await omissions.read_each(consumers, of_consumer)
    )
