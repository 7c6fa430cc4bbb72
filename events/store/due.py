"""Due sets: for each lane of work, when each stream, document or routine next needs a worker.

A worker that takes an entry doesn't remove it, but leases it: the entry falls due again when the lease ends.
So a job that is lost, late or run twice does no harm.
"""

import asyncio
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database, Run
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
    runs = [Run(shard, _keys(shard, one.lanes), _arguments(one)) for shard, one in terms.items()]
    found = {}
    for (shard, one), reply in zip(terms.items(), await database.run_each(scripts.LEASE, runs), strict=True):
        if isinstance(reply, Unavailable):
            continue
        if isinstance(reply, Exception):
            raise reply
        now, next_due_at, called_roll, taken = reply
        leases = [
            Lease(shard, lane, name.decode(), now + one.lease_ms, int(float(due_at)))
            for lane, flat in zip(one.lanes, taken, strict=True)
            if flat
            for name, due_at in zip(flat[::2], flat[1::2], strict=True)
        ]
        found[shard] = Leased(leases, now, None if next_due_at < 0 else next_due_at, bool(called_roll))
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
    await database.run(held.shard, scripts.RELEASE, (held.shard.time, held.shard.due(held.lane)), args)


@cache
def _keys(shard: Shard, lanes: tuple[str, ...]) -> tuple[str, ...]:
    sets = (key for lane in lanes for key in (shard.due(lane), shard.leases(lane), shard.owed(lane)))
    return shard.time, shard.heartbeat, shard.roll_call_channel, *sets


def _arguments(terms: Terms) -> tuple[int, ...]:
    heartbeat_lane = terms.lanes.index(terms.heartbeat_lane) + 1 if terms.heartbeat_lane in terms.lanes else 0
    return terms.lease_ms, terms.most, terms.delay_ms, heartbeat_lane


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
