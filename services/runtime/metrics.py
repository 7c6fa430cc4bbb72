"""What a process tells Prometheus. No label holds an id, or anything that a user typed."""

import asyncio
from contextlib import suppress

from prometheus_client import Counter, Gauge, Histogram

from engine.messages import Lane
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard
from events.store import due
from events.store.shard_clock import ShardClock

_SURVEY_WITHIN_S = 2.0
_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


MOVE_SECONDS = Histogram("croupier_move_seconds", "From reading a command to its commit", buckets=_BUCKETS_S)
CLOCK_LATENESS_SECONDS = Histogram(
    "croupier_clock_lateness_seconds", "From a deadline to a worker's time-out", buckets=_BUCKETS_S
)
DUE_BACKLOG = Gauge("croupier_due_backlog", "Overdue streams that no worker has taken", ["lane"])
DUE_OLDEST_SECONDS = Gauge("croupier_due_oldest_seconds", "How overdue the oldest of them is", ["lane"])
APPEND_CONFLICTS = Counter("croupier_append_conflicts", "Appends that lost a race and were decided again")
SOCKETS = Gauge("croupier_sockets", "Open WebSockets")
REFUSALS = Counter("croupier_refusals", "Requests and frames that were refused", ["code"])
REDIS_UP = Gauge("croupier_redis_up", "Whether every shard answered")


async def survey(database: Database, clock: ShardClock) -> None:
    """Sets the gauges that only Redis knows. If it doesn't answer, the backlog is left out, not guessed."""

    async def overdue(shard: Shard) -> list[due.Backlog]:
        now = (await clock.read(shard)).now
        return await asyncio.gather(*(due.backlog(database, shard, lane, now) for lane in Lane))

    shards = []
    with suppress(Unavailable, TimeoutError):
        async with asyncio.timeout(_SURVEY_WITHIN_S):
            shards = await asyncio.gather(*map(overdue, SHARDS))
    REDIS_UP.set(bool(shards))
    if not shards:
        DUE_BACKLOG.clear()
        DUE_OLDEST_SECONDS.clear()
        return
    for lane, backlogs in zip(Lane, zip(*shards, strict=True), strict=True):
        DUE_BACKLOG.labels(lane).set(sum(backlog.entries for backlog in backlogs))
        DUE_OLDEST_SECONDS.labels(lane).set(max(backlog.oldest_ms for backlog in backlogs) / 1000)
