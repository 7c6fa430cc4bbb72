"""Moves commits from Redis to the archive: write, make durable, read back and check, and only then trim."""

from collections.abc import Sequence
from typing import NamedTuple

from events.log.record import Commit, Head, encode_commit
from events.redis.database import Damaged, Database
from events.redis.keys import SHARDS, Shard, Stream
from events.store.archive import catalog, segment
from events.store.archive.errors import ArchiveUnavailable, BadSegment
from events.store.archive.objects import ObjectStore
from events.store.archive.segment import Segment, SegmentId

SEGMENT_RECORDS = 500
"""About how many records a segment holds. Kept small, since reading one record reads its whole segment."""
MOST_SEGMENT_BYTES = 1024 * 1024  # before compression; an API node decodes a segment in one step


class EncodedCommit(NamedTuple):
    """A commit, and the bytes that Redis holds for it."""

    commit: Commit
    encoded: bytes


async def attach(database: Database, store: ObjectStore) -> None:
    """Makes this the service's archive. It must hold what has been archived so far."""
    if any([await catalog.url(database, shard) not in ("", store.url) for shard in SHARDS]):
        for name in await catalog.latest(database):  # writing to a stale copy would split the archive
            if await store.get(name) is None:
                raise _another(store, name)
    await require_same(database, store)
    await store.make_folder()
    await catalog.record_url(database, store.url)


async def require_same(database: Database, store: ObjectStore, shards: Sequence[Shard] = SHARDS) -> None:
    """Refuses a store with none of the latest segments, such as a mistyped one or an unmounted volume."""
    names = await catalog.latest(database, shards)
    for name in names:
        if await store.get(name) is not None:
            return
    if names:
        raise _another(store, names[0])


def _another(store: ObjectStore, name: str) -> ArchiveUnavailable:
    return ArchiveUnavailable(f"{store.url} isn't this service's archive: it lacks the segment {name}")


async def move(
    database: Database,
    store: ObjectStore,
    stream: Stream,
    previous: Head,
    entries: Sequence[EncodedCommit],
    final: bool,
) -> list[SegmentId]:
    """Archives the entries that follow `previous`. Raises `Damaged` unless they are still next in Redis."""
    if not entries:
        if final and (last := await catalog.last(database, stream)):  # Redis has only a copy of the end
            await catalog.trim(database, previous, [last], is_whole=True)
        return []
    ids: list[SegmentId] = []
    parts = _split(entries)
    for part in parts:
        before = ids[-1].head if ids else previous
        ids.append(await _write(store, stream, before, part, final and part is parts[-1]))
    if not await catalog.trim(database, previous, ids, final):
        raise Damaged(f"Redis no longer holds record {ids[-1].head.seq} as it was read")
    return ids


async def put(store: ObjectStore, id: SegmentId, data: bytes) -> Segment:
    """Makes a segment durable in the store, and returns it as it was read back."""
    try:
        return Segment(id, await store.put(id.name, data))
    except BadSegment:  # a crash can leave a partly written file under this name
        return Segment(id, await store.put(id.name, data, replace=True))


def _split(entries: Sequence[EncodedCommit]) -> list[Sequence[EncodedCommit]]:
    records = sum(len(entry.commit) for entry in entries)
    size = -(-len(entries) // max(1, round(records / SEGMENT_RECORDS)))
    even = (entries[start : start + size] for start in range(0, len(entries), size))
    return [part for run in even for part in _halved_until_small(run)]


def _halved_until_small(entries: Sequence[EncodedCommit]) -> list[Sequence[EncodedCommit]]:
    if len(entries) == 1 or sum(len(entry.encoded) for entry in entries) <= MOST_SEGMENT_BYTES:
        return [entries]
    half = len(entries) // 2
    return [*_halved_until_small(entries[:half]), *_halved_until_small(entries[half:])]


async def _write(
    store: ObjectStore, stream: Stream, previous: Head, entries: Sequence[EncodedCommit], final: bool
) -> SegmentId:
    id, data = segment.encode(stream, previous, [entry.commit for entry in entries], final)
    stored = await put(store, id, data)
    try:
        intact = list(map(encode_commit, stored.commits)) == [entry.encoded for entry in entries]
    except BadSegment:
        intact = False
    if not intact:
        raise Damaged(
            f"records {previous.seq + 1} to {id.head.seq} are damaged in Redis, or from a newer version"
        )
    return id
