"""Work that is due and not yet done, whether or not a worker has leased it.

A lease overwrites an entry's due time, so lease.lua keeps that of late work in the lane's owed set. That note
counts only while the entry is still leased. Each command here has one key, so it works while a shard moves.
"""

import asyncio

from msgspec import Struct

from events.redis.database import Database
from events.redis.keys import Shard

_MOST_NOTES = 1000


class Backlog(Struct, frozen=True):
    """How many entries have overdue work, and when each of the oldest fell due."""

    streams: int
    oldest: dict[str, int]


async def backlog(
    database: Database, shard: Shard, lane: str, now: int, *, zero_at: int | None = None, most: int = 1
) -> Backlog:
    """One lane's backlog, with its `most` oldest. A due time of 0 means "at once", counted from `zero_at`."""
    due = shard.due(lane)
    waiting, at_once, overdue, leased = await asyncio.gather(
        database.call(shard, "ZCOUNT", due, "-inf", now),
        database.call(shard, "ZRANGEBYSCORE", due, 0, 0, "LIMIT", 0, most),
        database.call(shard, "ZRANGEBYSCORE", due, "(0", now, "WITHSCORES", "LIMIT", 0, most),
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
