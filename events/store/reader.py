"""Reads streams, from Redis and the archive. Nothing above this knows which of the two answered.

In Redis, each commit is one stream entry, whose id is the number of its last record. A read asks Redis
first and the archive second. Records never leave the archive, so none can be missed while it moves.
"""

from collections.abc import AsyncIterator, Sequence
from itertools import chain
from typing import NamedTuple

from events.log.record import GENESIS, Commit, Head, Record, StoredRecord, decode_commit, size_of
from events.redis import scripts
from events.redis.database import Database, Run
from events.redis.keys import Stream
from events.store.archive import catalog
from events.store.archive.errors import BadSegment, Uncatalogued
from events.store.archive.reader import ArchiveReader
from events.store.pacing import pace, reserve

_PAGE = 64  # commits; small enough that one reader doesn't hold up the shared connection
_PAGE_BYTES = 256 * 1024
_FEW = 8  # a read of this many commits is cheap enough to skip pacing

Later = tuple[list[Commit], bool]
"""Some commits, and whether Redis has any of their stream."""


class Lost(NamedTuple):
    """Records of a stream whose segment is missing or damaged. `last` is the end of that segment."""

    first: int
    last: int
    reason: str


class StreamReader:
    """The one interface for reading records, of any type of stream."""

    def __init__(self, database: Database, archive: ArchiveReader | None = None) -> None:
        self._database = database
        self.archive = archive or ArchiveReader(database)

    async def commits_from(self, stream: Stream, seq: int, most: int = _PAGE) -> list[Commit]:
        """The commit that holds record `seq`, and those after it, up to `most` in all."""
        found: list[Commit] = []
        seq = max(seq, 1)
        while len(found) < most:
            entries = await self.in_redis(stream, seq, most - len(found))
            first = [decode_commit(entries[0])] if entries else []
            if not (first and first[0][0].public.seq <= seq):
                if archived := await self.archive.commits_from(stream, seq, most - len(found)):
                    found += archived
                    seq = archived[-1][-1].public.seq + 1
                    continue
                if first and await self.archive.store(stream.shard):
                    raise Uncatalogued(stream.name, seq)
            return [*found, *first, *map(decode_commit, entries[1:])]
        return found

    async def commits_after(self, stream: Stream, head: Head, most: int) -> Later | None:
        """The commits that follow `head`. None if Redis and its catalog don't show `head` in the stream."""
        commits = list(map(decode_commit, await self.in_redis(stream, head.seq, most + 1)))
        if commits and commits[0][-1].public.hash == head.hash:
            return commits[1:], True
        last = await catalog.last(self._database, stream)
        return (commits[:most], bool(commits)) if last and last.head == head else None

    async def moved_on(self, heads: Sequence[tuple[Stream, Head]]) -> list[bool]:
        """For each stream, False if Redis confirms that it still ends at the given head. Otherwise True."""
        runs = [Run(stream.shard, (stream.key,), (head.hash,)) for stream, head in heads]
        return [reply == 0 for reply in await self._database.run_each(scripts.IS_HEAD, runs)]

    async def in_redis(self, stream: Stream, seq: int, most: int = _PAGE) -> list[bytes]:
        """The first commits in Redis that end at or after record `seq`, as they are encoded there."""
        entries = await self._database.call(stream.shard, "XRANGE", stream.key, seq, "+", "COUNT", most)
        return [fields[3] for _, fields in entries]

    async def is_in_redis(self, stream: Stream) -> bool:
        """False for a stream that is wholly archived, or doesn't exist."""
        return bool(await self.in_redis(stream, 1, most=1))

    async def first_in_redis(self, stream: Stream) -> Record | None:
        entries = await self.in_redis(stream, 1, most=1)
        return decode_commit(entries[0])[0].public if entries else None

    async def forwards(self, stream: Stream, seq: int = 1, first_page: int = _PAGE) -> AsyncIterator[Commit]:
        """Every commit from the one that holds record `seq` to the end of the stream."""
        most = min(first_page, _PAGE)
        await (pace() if most > _FEW else reserve())
        while True:
            page = await self.commits_from(stream, seq, most)
            for commit in page:
                yield commit
            if len(page) < most:
                return
            seq, most = page[-1][-1].public.seq + 1, _next_page(most, size_of(chain.from_iterable(page)))
            await pace()

    async def backwards(self, stream: Stream, through: int | None = None) -> AsyncIterator[Commit]:
        """Commits newest first, from the last that ends at or before record `through`."""
        most = _FEW
        await reserve()
        while through != 0:
            entries = await self._database.call(
                stream.shard, "XREVRANGE", stream.key, through or "+", "-", "COUNT", most
            )
            for _, fields in entries:
                commit = decode_commit(fields[3])
                yield commit
                through = commit[0].public.seq - 1
            if len(entries) < most:
                break
            most = _next_page(most, sum(len(fields[3]) for _, fields in entries))
            await pace()
        if through != 0 and (archived := await catalog.last_seq(self._database, stream)):
            async for commit in self.archive.backwards(stream, min(through or archived, archived)):
                yield commit
        elif through and await self.archive.store(stream.shard):
            await self.commits_from(stream, 1, most=1)  # raises if the catalog has lost the stream

    async def records(
        self, stream: Stream, first: int, last: int, first_page: int = 0
    ) -> AsyncIterator[StoredRecord]:
        """Records `first` to `last`, or as many of them as exist."""
        if first > last:
            return
        async for commit in self.forwards(stream, first, first_page or (last - first) // 3 + 1):
            for stored in commit:
                if stored.public.seq >= first:
                    yield stored
                if stored.public.seq == last:
                    return

    async def surviving(self, stream: Stream, first: int, last: int) -> AsyncIterator[StoredRecord | Lost]:
        """Like `records`, but yields `Lost` in place of those in a bad segment, and goes on."""
        while first <= last and (ids := await catalog.onwards(self._database, stream, first, most=1)):
            wanted = range(first, min(last, ids[0].head.seq) + 1)
            try:
                commits = (await self.archive.segment(ids[0])).commits
                await pace()
            except BadSegment as error:
                yield Lost(first, ids[0].head.seq, str(error))
            else:
                if commits[0][0].public.seq > first:
                    raise Uncatalogued(stream.name, first)
                for stored in chain.from_iterable(commits):
                    if stored.public.seq in wanted:
                        yield stored
            first = wanted.stop
        async for stored in self.records(stream, first, last, first_page=2):  # its commits may be large
            yield stored

    async def page(
        self, stream: Stream, first: int, last: int, most_bytes: int = 2**20
    ) -> list[StoredRecord]:
        """Records `first` to `last`, or fewer if they come to more than `most_bytes`."""
        found, size = [], 0
        async for stored in self.records(stream, first, last):
            found.append(stored)
            if (size := size + stored.size) >= most_bytes:
                break
        return found

    async def record(self, stream: Stream, seq: int) -> StoredRecord | None:
        found = chain.from_iterable(await self.commits_from(stream, seq, most=1))
        return next((stored for stored in found if stored.public.seq == seq), None)

    async def last_seq(self, stream: Stream) -> int:
        """The number of the last record, or 0. Raises `TypeError` if the key holds something else."""
        held = await self._database.call(stream.shard, "TYPE", stream.key)
        if held not in (b"stream", b"none"):
            raise TypeError(f"its key holds a {held.decode()}, not a stream")
        return (await self.head(stream))[0].seq

    async def head(self, stream: Stream) -> tuple[Head, bool]:
        """The stream's last record, and whether that is in Redis. It never reads the archive."""
        for id, fields in await self._database.call(
            stream.shard, "XREVRANGE", stream.key, "+", "-", "COUNT", 1
        ):
            return Head(int(id.partition(b"-")[0]), fields[1].decode()), True
        last = await catalog.last(self._database, stream)
        return last.head if last else GENESIS, False

    async def holds(self, stream: Stream, record: Record) -> bool:
        """Whether the stream contains exactly this record. For a recent record, the archive isn't read."""
        first = await self.first_in_redis(stream)
        if first and first.seq > record.seq and first.at < record.at:
            return False
        stored = await self.record(stream, record.seq)
        return stored is not None and stored.public.hash == record.hash

    async def streams(self, pattern: str = "*:*") -> list[Stream]:
        """Every stream whose name matches a Redis pattern, in order of name."""
        return [Stream.named(name) for name in sorted({name async for name in self.stream_names(pattern)})]

    async def stream_names(self, pattern: str = "*:*") -> AsyncIterator[str]:
        """Every stream's name, some perhaps twice."""
        async for stream in self.streams_in_redis(pattern):
            yield stream.name
        async for name in catalog.names(self._database, pattern):
            yield name

    async def streams_in_redis(self, pattern: str = "*") -> AsyncIterator[Stream]:
        """Every stream that isn't wholly archived, some perhaps twice."""
        async for key in self._database.scan("croupier:{*}:log:" + pattern):
            yield Stream.named(key.partition(":log:")[2])


def _next_page(commits: int, size_bytes: int) -> int:
    """How many commits to ask for next, given the last page's size. Redis can't limit a range by bytes."""
    return max(1, min(commits * 2, _PAGE, commits * _PAGE_BYTES // size_bytes))
