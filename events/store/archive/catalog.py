"""What Redis knows of the archive: where it is, and which segments hold each stream.

A shard's hash `archive` has a field for each archived stream, naming its last segment. Any earlier ones are
in the stream's sorted set `segments`, by last record. Most streams have one segment, and so cost no key.
The hash's other fields have no colon: `url`, `latest`, `swept` and `failures`.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence

from events.log.record import Head
from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard, Stream
from events.store.archive.segment import SegmentId

_HASH_BYTES, _ID_BYTES = 32, 40
_SWEEP = "2"  # raise this when more kinds of stream can be archived, so that workers look at each once more


async def url(database: Database, shard: Shard) -> str:
    """Where the archive is, or "" if there is none."""
    return await _field(database, shard, "url")


async def record_url(database: Database, url: str) -> None:
    """Notes where the archive is. From then on, appends schedule their streams for it."""
    await asyncio.gather(*(_write(database, shard, "HSET", "url", url) for shard in SHARDS))


async def latest(database: Database, shards: Sequence[Shard] = SHARDS) -> list[str]:
    """The name of the segment that each shard archived last."""
    names = await asyncio.gather(*(_field(database, shard, "latest") for shard in shards))
    return [name for name in names if name]


async def forget_latest(database: Database) -> None:
    await asyncio.gather(*(_write(database, shard, "HDEL", "latest") for shard in SHARDS))


async def is_swept(database: Database) -> bool:
    """True once the streams that existed before an archive was set up have been scheduled for archiving."""
    return set(await asyncio.gather(*(_field(database, shard, "swept") for shard in SHARDS))) == {_SWEEP}


async def mark_swept(database: Database) -> None:
    await asyncio.gather(*(_write(database, shard, "HSET", "swept", _SWEEP) for shard in SHARDS))


async def forget_sweep(database: Database) -> None:
    await asyncio.gather(*(_write(database, shard, "HDEL", "swept") for shard in SHARDS))


async def count_failure(database: Database, shard: Shard) -> None:
    await _write(database, shard, "HINCRBY", "failures", 1)


async def failures(database: Database, shard: Shard) -> int:
    return int(await _field(database, shard, "failures") or 0)


async def last(database: Database, stream: Stream) -> SegmentId | None:
    value = await database.call(stream.shard, "HGET", stream.shard.archive, stream.name)
    return _id(stream, value, value[_ID_BYTES:]) if value else None


async def last_seq(database: Database, stream: Stream) -> int:
    """The number of the last archived record, or 0."""
    final = await last(database, stream)
    return final.head.seq if final else 0


async def onwards(database: Database, stream: Stream, seq: int, most: int) -> list[SegmentId]:
    """The first segments that end at or after record `seq`."""
    final = await last(database, stream)
    if final is None or final.head.seq < seq:
        return []
    bounds = seq, f"({final.head.seq}", "WITHSCORES", "LIMIT", 0, most
    flat = await database.call(stream.shard, "ZRANGEBYSCORE", stream.segments, *bounds)
    return [*(_id(stream, *pair) for pair in zip(flat[::2], flat[1::2], strict=True)), final][:most]


async def names(database: Database, pattern: str = "*:*") -> AsyncIterator[str]:
    """The name of every stream that has a segment, some perhaps twice."""
    for shard in SHARDS:
        async for page in database.scan_key(shard, "HSCAN", shard.archive, pattern):
            for name in page:
                yield name.decode(errors="replace")


async def trim(database: Database, previous: Head, segments: Sequence[SegmentId], is_whole: bool) -> bool:
    """Catalogues the segments that follow `previous`, and drops their records from Redis, in one step.

    Nothing happens unless the stream still holds the last one's hash, and the catalog ends at `previous` or
    has these segments already. With `is_whole`, the records go only if no commit has followed them.
    """
    final = segments[-1]
    args = final.stream.name, previous.seq, final.head.hash, final.name, int(is_whole), *_pairs(segments)
    return bool(await database.run(final.stream.shard, scripts.TRIM, _keys(final.stream), args))


async def restore(database: Database, known: SegmentId | None, segments: Sequence[SegmentId]) -> bool:
    """Replaces a stream's entries, unless its last is no longer the `known` one."""
    stream = segments[-1].stream
    args = stream.name, known.head.seq if known else 0, segments[-1].name, *_pairs(segments)
    return bool(await database.run(stream.shard, scripts.RECATALOG, _keys(stream), args))


def _keys(stream: Stream) -> tuple[str, ...]:
    return *stream.script_keys, stream.segments


def _pairs(segments: Sequence[SegmentId]) -> list[Argument]:
    return [part for one in segments for part in (one.head.seq, bytes.fromhex(one.head.hash + one.digest))]


def _id(stream: Stream, packed: bytes, seq: bytes) -> SegmentId:
    return SegmentId(stream, Head(int(seq), packed[:_HASH_BYTES].hex()), packed[_HASH_BYTES:_ID_BYTES].hex())


async def _field(database: Database, shard: Shard, name: str) -> str:
    value: bytes = await database.call(shard, "HGET", shard.archive, name) or b""
    return value.decode()


async def _write(database: Database, shard: Shard, command: str, *args: Argument) -> None:
    await database.run(shard, scripts.EVEN_IF_FULL, [shard.archive], (command, *args))
