"""Due sets: for each lane of work, when each stream, document or routine next needs a worker.

A worker that takes an entry doesn't remove it, but leases it: the entry falls due again when the lease ends.
So a job that is lost, late or run twice does no harm.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Shard
from events.store.shard_clock import shard_time

LEASE_MS = 2000
_MOST_NOTES = 1000


class Terms(NamedTuple):
    lanes: tuple[str, ...]
    most: int
    """How many entries to take from each lane."""
    lease_ms: int = LEASE_MS
    delay_ms: int = 0
    """How long an entry must have been due before it is taken."""
    heartbeat_lane: str | None = None
    """A lane whose entries are taken only if an API node has written a heartbeat since they fell due."""


class Lease(Struct, frozen=True, array_like=True):
    """A worker's claim on one entry in a due set. `name` is a kind and an id, such as `table:5f2c`."""

    shard: Shard
    lane: str
    name: str
    ends_at: int
    due_at: int = 0


class Leased(Struct, frozen=True):
    """The result of one poll of a shard's due sets."""

    leases: list[Lease]
    now: int
    next_due_at: int | None
    called_roll: bool
    """True if something is due but must wait for a heartbeat, which the API nodes have been asked for."""


async def lease(database: Database, terms: Mapping[Shard, Terms]) -> dict[Shard, Leased]:
    """Leases what is due in each shard. A shard that is unavailable is left out of the result."""
    found: dict[Shard, Leased] = {}

    async def lease_group(shards: list[Shard]) -> None:
        with suppress(Unavailable):
            found.update(await _lease_together(database, {shard: terms[shard] for shard in shards}))

    await asyncio.gather(*map(lease_group, database.groups(terms)))
    return found


async def _lease_together(database: Database, terms: Mapping[Shard, Terms]) -> dict[Shard, Leased]:
    home, *_ = await database.sharing_a_clock(next(iter(terms)))
    keys, args = [home.time, home.heartbeat], list[int]()
    for shard, one in terms.items():
        for lane in one.lanes:
            keys += shard.due(lane), shard.leases(lane), shard.owed(lane), shard.roll_call_channel
            args += one.lease_ms, one.most, one.delay_ms, int(lane == one.heartbeat_lane)
    now, replies = await database.run(home, scripts.LEASE, keys, args)
    found, unread = {}, iter(replies)
    for shard, one in terms.items():
        by_lane = dict(zip(one.lanes, unread, strict=False))
        for lane in [lane for lane, reply in by_lane.items() if isinstance(reply, bytes)]:
            database.report(shard, by_lane.pop(lane).decode(errors="replace"))
        leases = [
            Lease(shard, lane, name.decode(), now + one.lease_ms, due_at)
            for lane, (taken, _, _) in by_lane.items()
            for name, due_at in _times(taken).items()
        ]
        next_due_at = min((at for _, at, _ in by_lane.values() if at >= 0), default=None)
        found[shard] = Leased(leases, now, next_due_at, any(called for _, _, called in by_lane.values()))
    return found


async def add(database: Database, shard: Shard, lane: str, name: str, *, if_absent: bool = False) -> None:
    """Makes an entry due at once."""
    command = "ZADD", "NX" if if_absent else "LT", 0, name
    await database.run(shard, scripts.EVEN_IF_FULL, [shard.due(lane)], command)


async def claim(database: Database, shard: Shard, lane: str, name: str, lease_ms: int) -> Lease:
    """Leases one entry, whether or not it is due."""
    ends_at = (await shard_time(database, shard)).now + lease_ms
    await database.run(shard, scripts.EVEN_IF_FULL, [shard.due(lane)], ("ZADD", ends_at, name))
    return Lease(shard, lane, name, ends_at)


async def postpone(database: Database, held: Lease, by_ms: int) -> None:
    """Lengthens a lease, so that work which failed isn't tried again too soon."""
    keys = held.shard.due(held.lane), held.shard.leases(held.lane)
    await database.run(held.shard, scripts.POSTPONE, keys, (held.name, held.ends_at, held.ends_at + by_ms))


async def release(database: Database, held: Lease, next_due_at: int | None) -> None:
    """Ends a lease. Streams and documents needn't call this, since writing them sets their due times."""
    args = held.name, held.ends_at, "" if next_due_at is None else next_due_at
    home, *_ = await database.sharing_a_clock(held.shard)
    await database.run(held.shard, scripts.RELEASE, (home.time, held.shard.due(held.lane)), args)


class Backlog(Struct, frozen=True):
    """How many entries have overdue work, and when each of the oldest fell due."""

    streams: int
    oldest: dict[str, int]


async def backlog(
    database: Database, shard: Shard, lane: str, now: int, *, zero_at: int | None = None, most: int = 1
) -> Backlog:
    """Counts a lane's overdue entries, and lists the `most` oldest. A due time of 0 counts as `zero_at`.

    A lease overwrites a due time, so that of late work is read from the lane's `owed` set. Each command here
    has one key, so it works during resharding.
    """
    key = shard.due(lane)
    waiting, at_once, overdue, leased = await asyncio.gather(
        database.call(shard, "ZCOUNT", key, "-inf", now),
        database.call(shard, "ZRANGEBYSCORE", key, 0, 0, "LIMIT", 0, most),
        database.call(shard, "ZRANGEBYSCORE", key, "(0", now, "WITHSCORES", "LIMIT", 0, most),
        _leased(database, shard, lane),
    )
    since = dict.fromkeys(at_once, zero_at or now) | _times(overdue)
    since |= {name: owed_since for name, (owed_since, _) in leased.items()}
    oldest = sorted(since, key=since.__getitem__)[:most]
    return Backlog(
        waiting + sum(ends_at > now for _, ends_at in leased.values()),
        {name.decode(errors="replace"): since[name] for name in oldest},
    )


async def _leased(database: Database, shard: Shard, lane: str) -> dict[bytes, tuple[int, float]]:
    """For each late entry that is leased: when it fell due, and when its lease ends."""
    notes = _times(await database.call(shard, "ZRANGE", shard.owed(lane), 0, _MOST_NOTES - 1, "WITHSCORES"))
    if not notes:
        return {}
    scores, ends = [
        await database.call(shard, "ZMSCORE", key, *notes) for key in (shard.due(lane), shard.leases(lane))
    ]
    return {
        name: (since, float(score))
        for (name, since), score, ends_at in zip(notes.items(), scores, ends, strict=True)
        if score and score == ends_at
    }


def _times(flat: list[bytes]) -> dict[bytes, int]:
    return {name: int(float(score)) for name, score in zip(flat[::2], flat[1::2], strict=True)}
