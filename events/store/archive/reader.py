"""Reads commits from the archive, for `StreamReader`."""

import asyncio
from bisect import bisect_left
from collections.abc import AsyncIterator
from contextlib import suppress
from time import monotonic

from events.log.record import Commit
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard, Stream
from events.store.archive import catalog, damage, writer
from events.store.archive.errors import ArchiveUnavailable, BadSegment, Uncatalogued
from events.store.archive.objects import ObjectStore
from events.store.archive.segment import Segment, SegmentId
from events.store.lru import Lru
from events.store.pacing import pace

_CACHED_BYTES = 8 * 1024 * 1024  # measured as JSON; decoded segments take about five times as much memory
_CHECKED_AT_ONCE = 8
_CHECK_FOR_S = 5.0


class ArchiveReader:
    """Finds segments in the catalog, fetches them and caches the most recently used.

    With no `url`, it uses the one that Redis records. With `patience_s`, a read that takes longer fails, but
    its fetch goes on, so that a retry finds the segment cached.
    """

    def __init__(
        self,
        database: Database,
        url: str = "",
        patience_s: float | None = None,
        *,
        notes_damage: bool = False,
    ) -> None:
        self._database = database
        self._url = url
        self._patience_s = patience_s
        self._notes_damage = notes_damage
        self._store: ObjectStore | None = None
        self._cache = Lru[SegmentId, Segment](_CACHED_BYTES)
        self._fetches: dict[SegmentId, asyncio.Task[Segment]] = {}

    async def store(self, shard: Shard) -> ObjectStore | None:
        """The object store, if there is an archive."""
        url = self._url or await catalog.url(self._database, shard)
        if not self._store or self._store.url != url:
            self._store = ObjectStore(url) if url else None
        return self._store

    async def require_same(self) -> None:
        """Raises if the archive is another service's, since every stream would then seem damaged."""
        if store := await self.store(SHARDS[0]):
            await writer.require_same(self._database, store)

    async def commits_from(self, stream: Stream, seq: int, most: int) -> list[Commit]:
        """The commit that holds record `seq` and those after it, as far as they are archived."""
        found: list[Commit] = []
        while len(found) < most and (segment := await self._holding(stream, seq)):
            start = bisect_left(segment.commits, seq, key=lambda commit: commit[-1].public.seq)
            found += segment.commits[start : start + most - len(found)]
            seq = segment.id.head.seq + 1
        return found

    async def backwards(self, stream: Stream, through: int) -> AsyncIterator[Commit]:
        """Commits newest first, from the last that ends at or before the archived record `through`."""
        while through:
            if not (segment := await self._holding(stream, through)):
                raise Uncatalogued(stream.name, through)
            await pace()
            for commit in reversed(segment.commits):
                if commit[-1].public.seq <= through:
                    yield commit
            through = segment.previous.seq

    async def check(self, stream: Stream, first: int, last: int) -> None:
        """Raises if a segment of these records is bad. On a very long range, it stops after a while."""
        give_up_s = monotonic() + _CHECK_FOR_S
        while first <= last and monotonic() < give_up_s:
            if not (ids := await catalog.onwards(self._database, stream, first, _CHECKED_AT_ONCE)):
                return
            needed = ids[: bisect_left(ids, last, key=lambda id: id.head.seq) + 1]
            for segment in await asyncio.gather(*map(self.segment, needed)):
                if segment.previous.seq >= first:
                    raise Uncatalogued(stream.name, first)
                first = segment.id.head.seq + 1

    async def segment(self, id: SegmentId) -> Segment:
        if not self._cache.get(id):
            await pace()
        if cached := self._cache.get(id):  # another reader may have fetched it during that wait
            return cached
        if id not in self._fetches:
            self._fetches[id] = asyncio.create_task(self._fetch(id))
            self._fetches[id].add_done_callback(lambda task: task.cancelled() or task.exception())
        done, _ = await asyncio.wait([self._fetches[id]], timeout=self._patience_s)
        if not done:
            raise ArchiveUnavailable(f"the segment {id.name} is still on its way")
        return done.pop().result()

    async def _holding(self, stream: Stream, seq: int) -> Segment | None:
        for id in await catalog.onwards(self._database, stream, seq, most=1):
            segment = await self.segment(id)
            if segment.previous.seq >= seq:
                raise Uncatalogued(stream.name, seq)
            return segment
        return None

    async def _fetch(self, id: SegmentId) -> Segment:
        try:
            if not (store := await self.store(id.stream.shard)):
                raise ArchiveUnavailable(
                    "Redis no longer says where the archive is; set CROUPIER_ARCHIVE_URL"
                )
            data = await store.get(id.name)
            await pace()
            segment = Segment(id, data)
        except BadSegment:
            if self._notes_damage:
                with suppress(Unavailable):  # an archive that isn't mounted has lost nothing
                    await self.require_same()
                    await damage.note(self._database, id)
            raise
        finally:
            del self._fetches[id]
        self._cache.put(id, segment, segment.size)
        return segment
