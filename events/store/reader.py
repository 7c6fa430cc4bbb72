"""Reads streams. No other module fetches records, so none depends on where they are stored.

Each commit is one Redis stream entry, whose id is the number of its last record.
"""

from collections.abc import AsyncIterator
from itertools import chain

from events.log.record import Commit, StoredRecord, decode_commit
from events.redis.database import Database
from events.redis.keys import Stream

_PAGE = 256  # commits; small enough that one reader doesn't hold up the shared connection


class StreamReader:
    """The one interface for reading records, of any type of stream."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def commits_from(self, stream: Stream, seq: int, most: int = _PAGE) -> list[Commit]:
        """The commit that holds record `seq`, and those after it, up to `most` in all."""
        entries = await self._database.call(stream.shard, "XRANGE", stream.key, seq, "+", "COUNT", most)
        return [decode_commit(fields[3]) for _, fields in entries]

    async def forwards(self, stream: Stream, seq: int = 1, first_page: int = _PAGE) -> AsyncIterator[Commit]:
        """Every commit from the one that holds record `seq` to the end of the stream."""
        most = min(first_page, _PAGE)
        while True:
            page = await self.commits_from(stream, seq, most)
            for commit in page:
                yield commit
            if len(page) < most:
                return
            seq, most = page[-1][-1].public.seq + 1, min(most * 2, _PAGE)

    async def backwards(self, stream: Stream, through: int | None = None) -> AsyncIterator[Commit]:
        """Commits newest first, from the last that ends at or before record `through`."""
        end, most = "+" if through is None else str(through), 8
        while True:
            entries = await self._database.call(
                stream.shard, "XREVRANGE", stream.key, end, "-", "COUNT", most
            )
            commit = []
            for _, fields in entries:
                commit = decode_commit(fields[3])
                yield commit
            if len(entries) < most:
                return
            end, most = str(commit[0].public.seq - 1), min(most * 2, _PAGE)

    async def records(self, stream: Stream, first: int, last: int) -> AsyncIterator[StoredRecord]:
        """Records `first` to `last`, or as many of them as exist."""
        if first > last:
            return
        async for commit in self.forwards(stream, first, first_page=(last - first) // 3 + 1):
            for stored in commit:
                if stored.public.seq >= first:
                    yield stored
                if stored.public.seq == last:
                    return

    async def record(self, stream: Stream, seq: int) -> StoredRecord | None:
        found = chain.from_iterable(await self.commits_from(stream, seq, most=1))
        return next((stored for stored in found if stored.public.seq == seq), None)

    async def last_seq(self, stream: Stream) -> int:
        """The number of the last record, or 0. Raises `TypeError` if the key holds something else."""
        held = await self._database.call(stream.shard, "TYPE", stream.key)
        if held not in (b"stream", b"none"):
            raise TypeError(f"its key holds a {held.decode()}, not a stream")
        last = await self._database.call(stream.shard, "XREVRANGE", stream.key, "+", "-", "COUNT", 1)
        return int(last[0][0].partition(b"-")[0]) if last else 0

    async def streams(self) -> list[Stream]:
        """Every stream, in order of name."""
        names = {key.partition(":log:")[2] async for key in self._database.scan("croupier:{*}:log:*")}
        return [Stream.named(name) for name in sorted(names)]
