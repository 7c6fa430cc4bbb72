"""The health of the whole service. It is read from Redis, so every process reports the same."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from engine.messages import Lane
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard
from events.redis.memory import Memory, MemoryGauge
from events.store import channels, due
from events.store.archive import catalog, damage, schedule
from events.store.archive.schedule import Retention
from events.store.due import Backlog
from events.store.omissions import Omissions
from events.store.shard_clock import ShardClock, shard_time
from services.platform.telemetry import presence
from services.platform.telemetry.presence import LiveProcess

_WITHIN_S = 2.0


class RedisHealth(Struct, frozen=True):
    """The health of Redis. On a Cluster, each figure is that of the worst primary."""

    takes_writes: bool
    """False if a shard is down, or refused this API node's heartbeat, as a full Redis does."""
    allows_channels: bool
    """False if its ACL denies the service pub/sub."""
    memory_used_bytes: int
    memory_limit_bytes: int
    """Its `maxmemory`, or else its machine's memory. 0 if it won't tell."""
    clock_offset_ms: int
    """How far the service's time is ahead of Redis's clock: 0, unless that has stepped back."""


class LaneHealth(Struct, frozen=True):
    """The backlog in a lane of due work: how many streams are overdue, and by how long the oldest is."""

    lane: Lane
    backlog: int
    oldest_owed_ms: int


class ArchiveHealth(Struct, frozen=True):
    """The archive's `backlog` of overdue streams, how late the oldest is, and its failures so far."""

    backlog: int
    lag_ms: int
    failures: int
    bad_segments: int = 0
    """How many segments were found missing or damaged. `croupier rebuild` counts them afresh."""


class SetAside(Struct, frozen=True):
    """`count` entries from `position` on, which a consumer couldn't use and has passed over."""

    position: int
    count: int
    reason: str


class ConsumerHealth(Struct, frozen=True):
    """How many entries a consumer of the journal has yet to read, and for how long the oldest has waited."""

    name: str
    backlog: int
    lag_ms: int
    set_aside: int
    """How many entries it has passed over in all. `croupier rebuild` tries them again."""
    latest_set_aside: tuple[SetAside, ...]


class JournalHealth(Struct, frozen=True):
    """The journal's `size`, how many outcomes have yet to enter it, and how long the oldest has waited."""

    size: int
    backlog: int
    lag_ms: int
    consumers: list[ConsumerHealth]


class Survey(Struct, frozen=True):
    """The health of the whole service. If Redis doesn't answer, the rest is null or empty.

    While some of a Cluster's shards are down, it describes the others.
    """

    at: int
    redis_answers: bool
    redis: RedisHealth | None = None
    lanes: list[LaneHealth] = []
    queue_works: bool | None = None
    """Whether the job queue accepts every worker's jobs. Null if no worker is running."""
    archive: ArchiveHealth | None = None
    """Null if the service has no archive."""
    processes: list[LiveProcess] = []
    shards_down: int = 0
    """How many of the 16 shards don't answer."""
    journal: JournalHealth | None = None
    """Null if its shard doesn't answer."""


class OwedWork(Struct, frozen=True):
    """A stream, such as `table:5f2c`, whose work in one lane is due and not yet done."""

    stream: str
    lane: Lane
    owed_since: int
    owed_ms: int


class _ShardSurvey(NamedTuple):
    takes_writes: bool
    offset_ms: int
    memory: Memory
    lanes: list[LaneHealth]
    archive: ArchiveHealth | None


class Surveyor:
    def __init__(self, database: Database, clock: ShardClock, archive_after_s: float) -> None:
        self._database = database
        self._clock = clock
        self._archive_after_s = archive_after_s
        self._under_way: asyncio.Task[Survey] | None = None

    async def survey(self) -> Survey:
        """Surveys the service. Simultaneous callers share one survey, since it takes hundreds of commands."""
        if self._under_way is None or self._under_way.done():
            self._under_way = asyncio.create_task(self._survey())
        return await asyncio.shield(self._under_way)

    async def longest_owed(self, most: int, omissions: Omissions | None = None) -> list[OwedWork]:
        """The work that has been due for longest, oldest first."""

        async def in_shard(shard: Shard) -> list[OwedWork]:
            now = (await shard_time(self._database, shard)).now
            return [
                OwedWork(stream, lane, since, now - since)
                for lane, backlog in (await self._backlogs(shard, now, most)).items()
                for stream, since in backlog.oldest.items()
            ]

        by_shard = await (omissions or Omissions(self._database)).from_each(in_shard)
        found = [work for some in by_shard.values() for work in some]
        return sorted(found, key=lambda work: -work.owed_ms)[:most]

    async def _survey(self) -> Survey:
        # The survey has its own gauge, so that its readings never cause a request to be refused.
        gauge = MemoryGauge(self._database)
        with suppress(Unavailable, TimeoutError):
            up = await Omissions(self._database).from_each(
                lambda shard: self._survey_shard(shard, gauge), within_s=_WITHIN_S
            )
            first = next(iter(up))
            async with asyncio.timeout(_WITHIN_S):
                allows_channels, processes = await asyncio.gather(
                    channels.are_allowed(self._database, list(up)), presence.live(self._database, first)
                )
            return _summary(self._clock.now(first), list(up.values()), allows_channels, processes)
        return Survey(self._clock.now(SHARDS[0]), redis_answers=False, shards_down=len(SHARDS))

    async def _survey_shard(self, shard: Shard, gauge: MemoryGauge) -> _ShardSurvey:
        try:
            await self._clock.read(shard)
            takes_writes = True
        except Unavailable:
            takes_writes = False
        (now, offset_ms), memory = await asyncio.gather(shard_time(self._database, shard), gauge.read(shard))
        ripe_until = now - Retention.of(self._archive_after_s, memory.fullness).most_ms
        backlogs, archive = await asyncio.gather(self._backlogs(shard, now), self._archive(shard, ripe_until))
        lanes = [LaneHealth(lane, one.streams, _age_ms(one, now)) for lane, one in backlogs.items()]
        return _ShardSurvey(takes_writes, offset_ms, memory, lanes, archive)

    async def _backlogs(self, shard: Shard, now: int, most: int = 1) -> dict[Lane, Backlog]:
        reading = self._clock.latest(shard)
        # The end of an outage makes every clock due at once.
        gap_end = reading.gaps[-1][1] if reading and reading.gaps else None
        backlogs = (
            due.backlog(self._database, shard, lane, now, zero_at=gap_end, most=most) for lane in Lane
        )
        return dict(zip(Lane, await asyncio.gather(*backlogs), strict=True))

    async def _archive(self, shard: Shard, ripe_until: int) -> ArchiveHealth | None:
        url, failures, bad, backlog = await asyncio.gather(
            catalog.url(self._database, shard),
            catalog.failures(self._database, shard),
            damage.count(self._database, shard),
            due.backlog(self._database, shard, schedule.LANE, ripe_until),
        )
        # An archive that has never worked has failures, and no URL yet.
        return (
            ArchiveHealth(backlog.streams, _age_ms(backlog, ripe_until), failures, bad)
            if url or failures
            else None
        )


def _age_ms(backlog: Backlog, now: int) -> int:
    return max(0, now - min(backlog.oldest.values(), default=now))


def _summary(
    at: int, shards: list[_ShardSurvey], allows_channels: bool, processes: list[LiveProcess]
) -> Survey:
    fullest = max((shard.memory for shard in shards), key=lambda memory: memory.fullness)
    down = len(SHARDS) - len(shards)
    takes_writes = not down and all(shard.takes_writes for shard in shards)
    redis = RedisHealth(takes_writes, allows_channels, *fullest, max(shard.offset_ms for shard in shards))
    lanes = [
        LaneHealth(parts[0].lane, sum(p.backlog for p in parts), max(p.oldest_owed_ms for p in parts))
        for parts in zip(*(shard.lanes for shard in shards), strict=True)
    ]
    archive = None
    if parts := [shard.archive for shard in shards if shard.archive]:
        backlog, failures = sum(p.backlog for p in parts), sum(p.failures for p in parts)
        archive = ArchiveHealth(
            backlog, max(p.lag_ms for p in parts), failures, sum(p.bad_segments for p in parts)
        )
    queue = [process.queue_works for process in processes if process.queue_works is not None]
    return Survey(at, True, redis, lanes, all(queue) if queue else None, archive, processes, down)
