"""Indexes: sorted sets that appends keep up to date, each entry in its own stream's shard."""

import asyncio
from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from events.redis.database import Database
from events.redis.keys import SHARDS, Shard
from events.store.omissions import Omissions
from events.store.pacing import pace

OUTBOX = "outbox"
"""The family of indexes whose new members are announced, each on a channel named like its key."""


class IndexEntry(Struct, frozen=True):
    """A member of the index with this name. Indexes are sorted by member."""

    index: str
    member: str


async def members(
    database: Database,
    indexes: Sequence[str],
    *,
    most: int,
    above: str = "",
    below: str = "",
    descending: bool = False,
    shards: Sequence[Shard] = SHARDS,
    omissions: Omissions | None = None,
) -> list[str]:
    """The first members of all these indexes together, strictly between `above` and `below`.

    With `omissions`, shards that are down are left out and noted there. Without, every shard must answer.
    """
    low, high = f"({above}" if above else "-", f"({below}" if below else "+"
    command, bounds = ("ZREVRANGEBYLEX", (high, low)) if descending else ("ZRANGEBYLEX", (low, high))

    async def in_shard(shard: Shard) -> list[bytes]:
        calls = (
            database.call(shard, command, shard.index(one), *bounds, "LIMIT", 0, most) for one in indexes
        )
        return list(chain.from_iterable(await asyncio.gather(*calls)))

    await pace()
    found = await (omissions or Omissions(database, allowed=False)).from_each(in_shard, shards)
    first = sorted(chain.from_iterable(found.values()), reverse=descending)[:most]
    return [member.decode() for member in first]


async def count_in_both(database: Database, one: str, other: str, omissions: Omissions) -> int:
    counts = await omissions.from_each(
        lambda shard: database.call(shard, "ZINTERCARD", 2, shard.index(one), shard.index(other))
    )
    return sum(counts.values())


async def in_both(database: Database, one: str, other: str, omissions: Omissions) -> list[str]:
    await pace()
    found = await omissions.from_each(
        lambda shard: database.call(shard, "ZINTER", 2, shard.index(one), shard.index(other))
    )
    return [member.decode() for member in chain.from_iterable(found.values())]
