"""The due set: for each lane of work, when each stream next needs a worker.

An entry is never taken out by whoever picks it up, only pushed back for the length of a lease. So a job
that is lost, late or run twice does no harm.
"""

from collections.abc import Collection, Sequence
from functools import cache

from msgspec import Struct

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database, Run
from events.redis.keys import Shard, Stream

LEASE_MS = 2000


class Lease(Struct, frozen=True, array_like=True):
    """A worker's claim on a stream's due work in one lane."""

    lane: str
    stream: str
    ends_at: int


class Leased(Struct, frozen=True):
    """What one look at a shard's due sets found."""

    leases: list[Lease]
    now: int
    next_due_at: int | None
    called_roll: bool
    """Something is due that must wait for an API node's heartbeat."""


async def lease(
    database: Database,
    shards: Sequence[Shard],
    lanes: Sequence[str],
    needing_heartbeat: Collection[str],
    most: int,
) -> dict[Shard, Leased]:
    """Takes up to `most` from each lane of each shard. A shard that is unavailable is left out."""
    args = (LEASE_MS, most, *(int(lane in needing_heartbeat) for lane in lanes))
    runs = [Run(shard, _keys(shard, tuple(lanes)), args) for shard in shards]
    found = {}
    for shard, reply in zip(shards, await database.run_each(scripts.LEASE, runs), strict=True):
        if isinstance(reply, Unavailable):
            continue
        if isinstance(reply, Exception):
            raise reply
        now, next_due_at, called_roll, taken = reply
        leases = [
            Lease(lane, name.decode(), now + LEASE_MS)
            for lane, names in zip(lanes, taken, strict=True)
            for name in names
        ]
        found[shard] = Leased(leases, now, None if next_due_at < 0 else next_due_at, bool(called_roll))
    return found


@cache
def _keys(shard: Shard, lanes: tuple[str, ...]) -> tuple[str, ...]:
    sets = (key for lane in lanes for key in (shard.due(lane), shard.owed(lane)))
    return shard.time, shard.heartbeat, shard.roll_call_channel, *sets


async def postpone(database: Database, held: Lease, by_ms: int) -> None:
    shard = Stream.named(held.stream).shard
    args = (held.stream, held.ends_at, held.ends_at + by_ms)
    await database.run(shard, scripts.POSTPONE, [shard.due(held.lane)], args)
