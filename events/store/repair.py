"""Inspects and repairs derived keys, for `rebuild`. Nothing in them is trusted."""

from collections.abc import Mapping

from msgspec import Struct

from events.log.record import Head
from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import Shard, Stream, parse

NAMED_AFTER_A_STREAM = ("receipts", "segments")
"""The families with a key for each stream: its idempotency keys, and its entries in the archive's catalog."""

_TYPES = {
    "due": "zset",
    "owed": "zset",
    "processes": "zset",
    "time": "hash",
    "index": "zset",
    "receipts": "hash",
    "gaps": "list",
    "archive": "hash",
    "segments": "zset",
    "ratings": "hash",
    "leaderboard": "zset",
    "name-claims": "zset",
}


class Key(Struct, frozen=True):
    """A derived key, such as the `index` family's `names`."""

    shard: Shard
    family: str
    name: str
    text: str


async def keys(database: Database) -> list[Key]:
    """The derived keys of the families that this version knows. Any other is left alone."""
    found = []
    for text in {text async for text in database.scan("croupier:{*}:*")}:
        if (parts := parse(text)) and parts.family in _TYPES:
            found.append(Key(*parts, text))
    return found


async def drop_if_mistyped(database: Database, key: Key) -> bool:
    return bool(await database.run(key.shard, scripts.RETYPE, [key.text], [_TYPES[key.family]]))


async def drop(database: Database, key: Key) -> None:
    await database.call(key.shard, "DEL", key.text)


async def scores(database: Database, key: Key) -> dict[bytes, float]:
    pages = database.scan_key(key.shard, "ZSCAN", key.text)
    return {member: float(score) async for page in pages for member, score in page.items()}


async def remove(database: Database, key: Key, member: bytes) -> None:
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
    """Puts the shard's time past its newest record, and restores a lost heartbeat so the next sees a gap.

    Gives how many of the two were set, and how many gaps were dropped.
    """
    keys = shard.time, shard.heartbeat, shard.gaps
    revived, dropped = await database.run(shard, scripts.REVIVE, keys, (newest_at, last_active_at))
    return revived, dropped
