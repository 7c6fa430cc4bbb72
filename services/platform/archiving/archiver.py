"""Archives one stream at a time, for a worker or for `croupier archive`."""

from dataclasses import dataclass

from engine.messages import UnknownVersion
from events.log.record import GENESIS, Head
from events.redis.connection import Unavailable
from events.redis.database import Damaged, Database
from events.redis.keys import Stream
from events.store import idempotency
from events.store.archive import catalog, schedule, writer
from events.store.archive.objects import ObjectStore
from events.store.archive.reader import ArchiveReader
from events.store.archive.schedule import Lease
from events.store.reader import StreamReader
from services.platform.archiving import cut

_RETRY_AFTER_MS = 60_000


class StreamFailed(Exception):
    """Why one stream can't be archived, though Redis and the store are well."""


@dataclass(frozen=True)
class Moved:
    """What left Redis."""

    records: int = 0
    segments: int = 0
    next_since: int | None = None
    """Since when the stream has more to archive, if it has."""


class Archiver:
    """Any number can work at once, even on one stream, and each can be killed at any moment."""

    def __init__(self, database: Database, url: str) -> None:
        self.store = ObjectStore(url)
        self.reader = StreamReader(database, ArchiveReader(database, url))
        self._database = database

    async def archive(self, held: Lease, until: int) -> Moved:
        """Archives a leased stream's play that was finished by the time `until`, and ends the lease."""
        try:
            moved = await self._move(held.stream, until)
        except Exception as error:  # a damaged record can trip a fold in any way
            if isinstance(error, Unavailable) and not isinstance(error, Damaged):
                await schedule.release(self._database, held, held.since)
                raise
            await catalog.count_failure(self._database, held.stream.shard)
            await schedule.release(self._database, held, held.taken_at - held.waited_ms + _RETRY_AFTER_MS)
            is_clear = isinstance(error, Damaged | UnknownVersion)
            raise StreamFailed(str(error) if is_clear else repr(error)) from error
        await schedule.release(self._database, held, moved.next_since)
        return moved

    async def _move(self, stream: Stream, until: int) -> Moved:
        while True:
            archived = await self._archived(stream)
            try:
                return await self._move_after(stream, archived, until)
            except Damaged:
                if await self._archived(stream) == archived:  # or else another archiver came first
                    raise

    async def _move_after(self, stream: Stream, archived: Head, until: int) -> Moved:
        found = await cut.find(self.reader, stream, archived, until)
        ids = await writer.move(self._database, self.store, stream, archived, found.entries, found.is_whole)
        head = ids[-1].head if ids else archived
        if head.seq:  # also with nothing moved, since the last archiver may have died before this
            await idempotency.pack(self._database, stream, head.seq)
        return Moved(head.seq - archived.seq, len(ids), found.next_since)

    async def _archived(self, stream: Stream) -> Head:
        last = await catalog.last(self._database, stream)
        return last.head if last else GENESIS
