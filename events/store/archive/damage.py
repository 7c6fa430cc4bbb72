"""The segments that were found missing or damaged, so that the operator hears of them."""

from contextlib import suppress

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard
from events.store.archive.segment import SegmentId

FAMILY = "bad-segments"


async def note(database: Database, id: SegmentId) -> None:
    shard = id.stream.shard
    with suppress(Unavailable):
        await database.run(shard, scripts.EVEN_IF_FULL, [shard.key(FAMILY).text], ("SADD", id.name))


async def count(database: Database, shard: Shard) -> int:
    return int(await database.call(shard, "SCARD", shard.key(FAMILY).text))


async def forget(database: Database) -> None:
    """Call this before reading every segment again."""
    for shard in SHARDS:
        await database.call(shard, "DEL", shard.key(FAMILY).text)
