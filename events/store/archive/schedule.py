"""The archive's lane of due work.

A stream's score is the time since which it has had something to archive. How long that may wait depends on
how full Redis is, so the archiver chooses which scores are ripe. All of this works on a full Redis.
"""

from msgspec import Struct

from events.redis import scripts
from events.redis.database import Database
from events.redis.keys import Shard, Stream
from events.store.shard_clock import shard_time

LANE = "archive"
_LEASE_MS = 15_000
_HURRY_FROM, _AT_ONCE_FROM = 0.4, 0.6  # of Redis's memory
_LEAST_SLACK_S = 2.0


class Retention(Struct, frozen=True):
    """How long finished play stays in Redis. What ripens between the two ages shares a segment."""

    least_ms: int
    most_ms: int

    @classmethod
    def of(cls, after_s: float, fullness: float) -> "Retention":
        """Both ages shrink to nothing as Redis fills."""
        share = min(max((_AT_ONCE_FROM - fullness) / (_AT_ONCE_FROM - _HURRY_FROM), 0), 1)
        slack_s = max(after_s / 4, _LEAST_SLACK_S)
        return cls(round(after_s * share * 1000), round((after_s + slack_s) * share * 1000))


class Lease(Struct, frozen=True):
    """An archiver's claim on a stream. If it is never released, the stream counts as due from `ends_at`."""

    stream: Stream
    since: int
    ends_at: int
    waited_ms: int = 0
    """How long a stream had to have waited, to be taken."""

    @property
    def taken_at(self) -> int:
        return self.ends_at - _LEASE_MS


async def add(database: Database, stream: Stream) -> None:
    """Makes a stream due at once."""
    await database.run(stream.shard, scripts.EVEN_IF_FULL, [stream.shard.due(LANE)], ("ZADD", 0, stream.name))


async def lease(database: Database, shard: Shard, age_ms: int, most: int) -> list[Lease]:
    """Claims the streams that have waited longest, if they have waited so long."""
    args = _LEASE_MS, age_ms, most, (await shard_time(database, shard)).offset_ms
    ends_at, flat = await database.run(shard, scripts.ARCHIVE_LEASE, [shard.due(LANE)], args)
    pairs = zip(flat[::2], flat[1::2], strict=True)
    return [Lease(Stream.named(name.decode()), int(float(since)), ends_at, age_ms) for name, since in pairs]


async def claim(database: Database, stream: Stream) -> Lease:
    """Claims one stream, due or not."""
    held = Lease(stream, since=0, ends_at=(await shard_time(database, stream.shard)).now + _LEASE_MS)
    args = "ZADD", held.ends_at, stream.name
    await database.run(stream.shard, scripts.EVEN_IF_FULL, [stream.shard.due(LANE)], args)
    return held


async def release(database: Database, held: Lease, since: int | None) -> None:
    """Ends a claim. `since` is for what is left to archive, besides what appends have added meanwhile."""
    shard = held.stream.shard
    offset_ms = (await shard_time(database, shard)).offset_ms
    args = held.stream.name, held.ends_at, "" if since is None else since, offset_ms
    await database.run(shard, scripts.ARCHIVE_RELEASE, [shard.due(LANE)], args)
