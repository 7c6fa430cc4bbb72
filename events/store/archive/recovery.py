"""Restores a stream's lost entries in the catalog, from the names of its segments. For `rebuild`."""

from collections import defaultdict

from events.log.record import Head, Record, record_hash
from events.redis.database import Database
from events.redis.keys import Stream
from events.store.archive import catalog
from events.store.archive.errors import BadSegment
from events.store.archive.reader import ArchiveReader
from events.store.archive.segment import SegmentId, folder_of


class CatalogRecovery:
    """Follows the hash chain back from Redis's records, and so skips segments of an abandoned history."""

    def __init__(self, database: Database, archive: ArchiveReader) -> None:
        self._database = database
        self._archive = archive
        self._listed: dict[str, dict[str, list[SegmentId]]] = {}

    async def restore(self, stream: Stream, first_in_redis: Record | None) -> int:
        """Returns how many entries it wrote: 0 if no chain of segments reaches the stream's end or Redis."""
        known, found = await catalog.last(self._database, stream), await self.segments_of(stream)
        if first_in_redis:
            last = next((id for id in found if _follows(first_in_redis, id.head)), None)
        else:
            last = known or await self._final(found)
        chain = await self._chain(last, found) if last else []
        if chain and not (known or first_in_redis):
            await self._require_one_history(chain, found)
        return len(chain) if chain and await catalog.restore(self._database, known, chain) else 0

    async def segments_of(self, stream: Stream) -> list[SegmentId]:
        """The stream's segments in the archive, whether or not the catalog has them."""
        folder, store = folder_of(stream), await self._archive.store(stream.shard)
        if folder not in self._listed:
            by_stream = defaultdict(list)
            for id in filter(None, map(SegmentId.named, await store.names(folder) if store else ())):
                by_stream[id.stream.name].append(id)
            self._listed[folder] = by_stream
        return self._listed[folder].get(stream.name, [])

    async def _final(self, found: list[SegmentId]) -> SegmentId | None:
        for id in sorted(found, key=lambda id: -id.head.seq):
            if (await self._archive.segment(id)).final:
                return id
        return None

    async def _chain(self, last: SegmentId, found: list[SegmentId]) -> list[SegmentId]:
        chain, by_head = [last], {id.head: id for id in found}
        while (previous := (await self._archive.segment(chain[-1])).previous).seq:
            if previous not in by_head:
                raise BadSegment(f"the archive's segment before {chain[-1].name} is missing")
            chain.append(by_head[previous])
        return chain[::-1]

    async def _require_one_history(self, chain: list[SegmentId], found: list[SegmentId]) -> None:
        others = {id.head: id for id in found}
        for id in chain:
            for commit in (await self._archive.segment(id)).commits:
                others.pop(commit[-1].public.head, None)
        for other in others.values():
            raise BadSegment(f"the archive has two histories of it: {chain[-1].name} and {other.name}")


def _follows(record: Record, head: Head) -> bool:
    parts = record.seq, record.at, record.type, bytes(record.data), record.seal
    return record.seq == head.seq + 1 and record.hash == record_hash(head.hash, *parts)
