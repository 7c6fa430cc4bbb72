"""Sets the gauges that only Redis knows. They are of the whole service, so every process gives the same."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from engine.messages import Lane
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard
from events.redis.memory import Memory, MemoryGauge
from events.store import due
from events.store.archive import catalog, schedule
from events.store.archive.schedule import Retention
from events.store.shard_clock import ShardClock
from services.runtime import metrics

_WITHIN_S = 2.0


class _Reading(NamedTuple):
    """Of one shard."""

    memory: Memory
    lanes: dict[Lane, due.Backlog]
    archive: due.Backlog
    archive_failures: int


async def survey(database: Database, clock: ShardClock, gauge: MemoryGauge, archive_after_s: float) -> None:
    """If Redis doesn't answer, the lanes' backlogs are left out, and the rest stay as they were."""

    async def read(shard: Shard) -> _Reading:
        now, memory = (await clock.read(shard)).now, await gauge.read(shard)
        ripe_until = now - Retention.of(archive_after_s, memory.fullness).most_ms
        archive, *lanes = await asyncio.gather(
            due.backlog(database, shard, schedule.LANE, ripe_until),
            *(due.backlog(database, shard, lane, now) for lane in Lane),
        )
        failures = await catalog.failures(database, shard)
        return _Reading(memory, dict(zip(Lane, lanes, strict=True)), archive, failures)

    shards = []
    with suppress(Unavailable, TimeoutError):
        async with asyncio.timeout(_WITHIN_S):
            shards = await asyncio.gather(*map(read, SHARDS))
    metrics.REDIS_UP.set(bool(shards))
    if not shards:
        metrics.DUE_BACKLOG.clear()
        metrics.DUE_OLDEST_SECONDS.clear()
        return
    for lane in Lane:
        metrics.DUE_BACKLOG.labels(lane).set(sum(shard.lanes[lane].entries for shard in shards))
        metrics.DUE_OLDEST_SECONDS.labels(lane).set(
            max(shard.lanes[lane].oldest_ms for shard in shards) / 1000
        )
    metrics.ARCHIVE_BACKLOG.set(sum(shard.archive.entries for shard in shards))
    metrics.ARCHIVE_LAG_SECONDS.set(max(shard.archive.oldest_ms for shard in shards) / 1000)
    metrics.ARCHIVE_FAILURES.set(sum(shard.archive_failures for shard in shards))
    fullest = max((shard.memory for shard in shards), key=lambda memory: memory.fullness)
    metrics.REDIS_MEMORY_USED_BYTES.set(fullest.used_bytes)
    metrics.REDIS_MEMORY_LIMIT_BYTES.set(fullest.limit_bytes)
