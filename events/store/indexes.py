"""Indexes: sorted sets that appends keep up to date, each entry in its own stream's shard."""

import asyncio
from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from events.redis.database import Database
from events.redis.keys import SHARDS, Shard
from events.store.pacing import pace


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
) -> list[str]:
    """The first members of all these indexes together, strictly between `above` and `below`."""
    low, high = f"({above}" if above else "-", f"({below}" if below else "+"
    command, bounds = ("ZREVRANGEBYLEX", (high, low)) if descending else ("ZRANGEBYLEX", (low, high))
    await pace()
    found = await asyncio.gather(
        *(
            database.call(shard, command, shard.index(index), *bounds, "LIMIT", 0, most)
            for shard in shards
            for index in indexes
        )
    )
    return [member.decode() for member in sorted(chain.from_iterable(found), reverse=descending)[:most]]


async def count_in_both(database: Database, one: str, other: str) -> int:
    counts = (database.call(shard, "ZINTERCARD", 2, shard.index(one), shard.index(other)) for shard in SHARDS)
    return sum(await asyncio.gather(*counts))


async def in_both(database: Database, one: str, other: str) -> list[str]:
    await pace()
    found = (database.call(shard, "ZINTER", 2, shard.index(one), shard.index(other)) for shard in SHARDS)
    return [member.decode() for member in chain.from_iterable(await asyncio.gather(*found))]
