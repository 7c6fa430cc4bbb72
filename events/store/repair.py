"""Inspects and repairs derived keys, for `rebuild`. Nothing in them is trusted."""

from collections.abc import Mapping

from msgspec import Struct

from events.log.record import Head
from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import Shard, Stream, parse

NAMED_AFTER_A_STREAM = ("receipts", "segments")
"""The key families that have one key for each stream: idempotency keys, and the archive catalog's entries."""

_TYPES = {
    "due": "zset",
    "owed": "zset",
    "leases": "zset",
    "time": "hash",
    "index": "zset",
    "receipts": "hash",
    "gaps": "list",
    "archive": "hash",
    "segments": "zset",
}


class DerivedKey(Struct, frozen=True):
    """A key that `rebuild` restores. In `index:names`, the family is `index` and the name is `names`."""

    shard: Shard
    family: str
    name: str
    text: str
    type: str
    """The type of Redis value that it should hold."""


async def keys(database: Database, more_types: Mapping[str, str]) -> list[DerivedKey]:
    """The store's derived keys, and those of the families in `more_types`. Any other key is left alone."""
    found, types = [], {**_TYPES, **more_types}
    for text in {text async for text in database.scan("croupier:{*}:*")}:
        if (parts := parse(text)) and parts.family in types:
            found.append(DerivedKey(*parts, text, types[parts.family]))
    return found


async def drop_if_mistyped(database: Database, key: DerivedKey) -> bool:
    return bool(await database.run(key.shard, scripts.RETYPE, [key.text], [key.type]))


async def drop(database: Database, key: DerivedKey) -> None:
    await database.call(key.shard, "DEL", key.text)


async def scores(database: Database, key: DerivedKey) -> dict[bytes, float]:
    pages = database.scan_key(key.shard, "ZSCAN", key.text)
    return {member: float(score) async for page in pages for member, score in page.items()}


async def remove(database: Database, key: DerivedKey, member: bytes) -> None:
    await database.call(key.shard, "ZREM", key.text, member)


async def idempotency_keys(database: Database, stream: Stream) -> dict[bytes, bytes]:
    pages = database.scan_key(stream.shard, "HSCAN", stream.idempotency_keys)
    return {name: seq async for page in pages for name, seq in page.items()}


async def remove_idempotency_keys(
    database: Database, stream: Stream, head: Head, fields: Mapping[bytes, bytes]
) -> bool:
    """Removes the fields that still have these values, if `head` is still the stream's head."""
    args: list[Argument] = [stream.name, head.hash, *(part for pair in fields.items() for part in pair)]
    return bool(await database.run(stream.shard, scripts.FORGET, stream.script_keys, args))


async def revive(database: Database, shard: Shard, newest_at: int, last_active_at: int) -> tuple[int, int]:
    """Moves a shard's time past its newest record, and restores its heartbeat if that was lost.

    Returns how many of the two were set, and how many gaps were dropped.
    """
    home, *_ = await database.sharing_a_clock(shard)
    keys = home.time, home.heartbeat, home.gaps
    revived, dropped = await database.run(home, scripts.REVIVE, keys, (newest_at, last_active_at))
    return revived, dropped
