"""Writes documents and records to a backup's file, which is attached to the scratch database as `new`."""

import sqlite3
from collections.abc import AsyncIterator, Iterable

from msgspec import msgpack

from events.log.record import Commit, Head, size_of
from events.redis.database import Database
from events.redis.keys import SHARDS
from events.store import copying
from events.store.archive import segment
from events.store.archive.errors import BadSegment
from events.store.archive.segment import Segment
from events.store.archive.writer import MOST_SEGMENT_BYTES, SEGMENT_RECORDS
from events.store.batches import for_each
from events.store.reader import StreamReader
from services.features.accounts import directory
from services.features.backups.files import BackupError
from services.features.backups.inventory import Extent
from services.features.registry import NOT_BACKED_UP

_DIRECTORY = tuple(map(directory.key, SHARDS))
_UNLESS_UNCHANGED = """
    INSERT INTO new.documents SELECT ?1, ?2
    WHERE ?2 IS NOT (SELECT contents FROM main.documents WHERE key = ?1)
"""


async def documents(database: Database, scratch: sqlite3.Connection) -> int:
    """Writes the documents other than the directory of names. Returns how many exist."""
    scratch.execute("CREATE TABLE keys (key TEXT PRIMARY KEY) WITHOUT ROWID")
    scratch.execute("INSERT INTO keys SELECT key FROM main.documents")
    async for key in copying.document_keys(database, NOT_BACKED_UP):
        scratch.execute("INSERT OR IGNORE INTO keys VALUES (?)", [key])
    keys = (key for [key] in scratch.execute("SELECT key FROM keys") if key not in _DIRECTORY)
    return await _changed(database, scratch, keys)


async def names(database: Database, scratch: sqlite3.Connection) -> int:
    """Writes the directory of names, which is one document in each shard. Returns how many exist."""
    return await _changed(database, scratch, _DIRECTORY)


async def _changed(database: Database, scratch: sqlite3.Connection, keys: Iterable[str]) -> int:
    """Writes each of these that is new, changed or gone since the last backup. Returns how many exist."""
    count = 0

    async def copy(key: str) -> None:
        nonlocal count
        contents = await copying.dump(database, key)
        count += contents is not None
        scratch.execute(_UNLESS_UNCHANGED, [key, contents and msgpack.encode(contents)])

    await for_each(keys, copy)
    return count


async def records(
    reader: StreamReader, scratch: sqlite3.Connection, extent: Extent, previous: Head
) -> AsyncIterator[list[Commit]]:
    """Writes a stream's records after `previous`, checking their chain. Yields each segment's commits."""
    stream = extent.stream
    async for commits in _in_segments(reader, extent, previous):
        is_final = commits[-1][-1].public.seq == extent.archived == extent.head.seq
        id, data = segment.encode(stream, previous, commits, is_final)
        try:
            is_intact = Segment(id, data).commits == commits
        except BadSegment:
            is_intact = False
        if not is_intact:
            raise ValueError(f"records {previous.seq + 1} to {id.head.seq} don't match their hashes")
        row = stream.name, id.head.seq, id.head.hash, id.digest, previous.hash, data
        scratch.execute("INSERT INTO new.segments VALUES (?, ?, ?, ?, ?, ?)", row)
        previous = id.head
        yield commits
    if previous != extent.head:
        raise BackupError(f"{stream.name} lost records while it was read, as in a failover; run this again")


async def _in_segments(reader: StreamReader, extent: Extent, previous: Head) -> AsyncIterator[list[Commit]]:
    """Yields the commits after `previous`, a segment's worth at a time, breaking where the archive ends."""
    run: list[Commit] = []
    first, size = previous.seq, 0
    async for commit in reader.forwards(extent.stream, previous.seq + 1):
        run.append(commit)
        seq, size = commit[-1].public.seq, size + size_of(commit)
        if seq >= extent.head.seq:
            break
        if seq == extent.archived or seq - first >= SEGMENT_RECORDS or size >= MOST_SEGMENT_BYTES:
            yield run
            run, first, size = [], seq, 0
    if run:
        yield run
