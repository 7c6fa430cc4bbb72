"""A stream's idempotency keys, each with the last record of its commit. They share one Redis hash.

The empty field marks the set as complete. Keys of archived commits are packed, at a fifth of the memory: a
field `#` and one byte is a bucket of entries, each a fingerprint and a record's number.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from hashlib import sha256

from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import Stream
from events.store.archive import catalog

COMPLETE = b""

_FINGERPRINT_BYTES, _SEQ_BYTES = 8, 5  # with the bucket's byte, two keys collide once in 2^72
_ENTRY_BYTES = _FINGERPRINT_BYTES + _SEQ_BYTES
_KEYS_PER_WRITE = 500


class Incomplete(Exception):
    """Redis lacks some of a stream's idempotency keys, so it can't tell whether a command is new."""


def fingerprint(key: bytes) -> bytes:
    """The short form in which an archived commit's key is stored. Its first two bytes name its bucket."""
    return b"#" + sha256(key).digest()[: 1 + _FINGERPRINT_BYTES]


def is_bucket(field: bytes) -> bool:
    return len(field) == 2 and field.startswith(b"#")


def _unpacked(field: bytes, bucket: bytes) -> Iterator[tuple[bytes, int]]:
    """Each fingerprint in a bucket, with its record's number."""
    for start in range(0, len(bucket), _ENTRY_BYTES):
        middle = start + _FINGERPRINT_BYTES
        yield field + bucket[start:middle], int.from_bytes(bucket[middle : start + _ENTRY_BYTES])


def compare(fields: Mapping[bytes, bytes], seqs: Mapping[bytes, int]) -> tuple[dict[bytes, int], list[bytes]]:
    """Compares stored `fields` with the true `seqs`. Returns wrong or missing keys, and wrong buckets."""
    buckets = {field: dict(_unpacked(field, value)) for field, value in fields.items() if is_bucket(field)}
    marks = {fingerprint(key): seq for key, seq in seqs.items()} if buckets else {}
    spoilt = [field for field, held in buckets.items() if not (held and held.items() <= marks.items())]
    packed = {mark for field, held in buckets.items() if field not in spoilt for mark in held}

    def is_held(key: bytes, seq: int) -> bool:
        return fields[key] == b"%d" % seq if key in fields else fingerprint(key) in packed

    return {key: seq for key, seq in seqs.items() if not is_held(key, seq)}, spoilt


async def look_up(database: Database, stream: Stream, key: str) -> int | None:
    """The last record of the commit that has this key, or None if it is new."""
    mark = fingerprint(key.encode())
    seq, complete, bucket = await database.call(
        stream.shard, "HMGET", stream.idempotency_keys, key, COMPLETE, mark[:2]
    )
    seq = dict(_unpacked(mark[:2], bucket or b"")).get(mark, seq)
    if not (seq or complete):
        raise Incomplete
    return int(seq) if seq else None


async def pack(database: Database, stream: Stream, through: int) -> None:
    """Replaces the keys of the commits up to record `through` with their fingerprints, to save memory."""
    pages = database.scan_key(stream.shard, "HSCAN", stream.idempotency_keys, "???*", _KEYS_PER_WRITE)
    async for page in pages:
        archived = {key: int(seq) for key, seq in page.items() if int(seq) <= through}
        await _write_packed(database, stream, archived)


class Restoration:
    """Writes a stream's missing idempotency keys back. Appends and the archiver may run meanwhile."""

    def __init__(self, database: Database, stream: Stream, archived_through: int) -> None:
        self._database = database
        self._stream = stream
        self.archived_through = archived_through

    @classmethod
    async def begin(cls, database: Database, stream: Stream) -> "Restoration":
        return cls(database, stream, await catalog.last_seq(database, stream))

    async def write(self, seqs: Mapping[bytes, int], *, replace: bool = False) -> None:
        """Stores keys. Pass the oldest first, since a key belongs to the first commit that has it."""
        database, stream, through = self._database, self._stream, self.archived_through
        await _write_packed(database, stream, {key: seq for key, seq in seqs.items() if seq <= through})
        command = "HSET" if replace else "HSETNX", stream.idempotency_keys
        recent = (pair for pair in seqs.items() if pair[1] > through)
        await asyncio.gather(*(database.call(stream.shard, *command, *pair) for pair in recent))

    async def complete(self) -> None:
        """Marks the stream's keys as complete, unless it was archived meanwhile, which may drop some."""
        stream, args = self._stream, (self._stream.name, self.archived_through)
        await self._database.run(stream.shard, scripts.COMPLETE, stream.script_keys, args)


def packed(seqs: Mapping[bytes, int]) -> list[bytes]:
    """The buckets for these keys: each one's field, followed by its entries."""
    buckets: defaultdict[bytes, bytes] = defaultdict(bytes)
    for key, seq in seqs.items():
        mark = fingerprint(key)
        buckets[mark[:2]] += mark[2:] + seq.to_bytes(_SEQ_BYTES)
    return [part for pair in buckets.items() for part in pair]


async def _write_packed(database: Database, stream: Stream, seqs: Mapping[bytes, int]) -> None:
    if seqs:
        args: list[Argument] = [len(seqs), *seqs, *packed(seqs)]
        await database.run(stream.shard, scripts.PACK, (stream.key, stream.idempotency_keys), args)
