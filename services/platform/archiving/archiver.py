"""Archives one stream at a time, for a worker or for `croupier archive`."""

from dataclasses import dataclass

from engine.messages import UnknownVersion
from events.log.record import GENESIS, Head
from events.redis.connection import Unavailable
from events.redis.database import Damaged, Database
from events.redis.keys import Stream
from events.store import due, idempotency
from events.store.archive import catalog, returning, writer
from events.store.archive.objects import ObjectStore
from events.store.archive.reader import ArchiveReader
from events.store.archive.schedule import LEASE_MS, Retention
from events.store.due import Lease
from events.store.reader import StreamReader
from services.platform.archiving import cut

_RETRY_AFTER_MS = 60_000


class StreamFailed(Exception):
    """One stream can't be archived, though Redis and the object store are working. The message says why."""


@dataclass(frozen=True)
class Moved:
    records: int = 0
    segments: int = 0
    next_since: int | None = None
    """The time of the stream's oldest finished play that is still in Redis, if it has any."""


class Archiver:
    """Moves commits to the archive. Several can work on one stream, and each can be killed at any moment."""

    def __init__(self, database: Database, url: str) -> None:
        self.store = ObjectStore(url)
        self.reader = StreamReader(database, ArchiveReader(database, url))
        self._database = database

    async def archive(self, held: Lease, retention: Retention, *, spare_recent: bool = True) -> Moved:
        """Archives the leased stream's finished play, as far as `retention` allows, and ends the lease.

        Without `spare_recent`, it also takes the wallet of a player who has been here lately.
        """
        leased_at, stream = held.ends_at - LEASE_MS, Stream.named(held.name)
        try:
            in_use_until = None
            if spare_recent:
                kept_for_ms = await returning.kept_for_ms(self._database, stream)
                in_use_until = kept_for_ms and leased_at + kept_for_ms
            moved = await self._move(stream, leased_at - retention.least_ms, in_use_until)
        except Exception as error:  # folding a damaged record can raise anything
            if isinstance(error, Unavailable) and not isinstance(error, Damaged):
                await due.release(self._database, held, held.due_at)
                raise
            await catalog.count_failure(self._database, held.shard)
            await due.release(self._database, held, leased_at - retention.most_ms + _RETRY_AFTER_MS)
            is_clear = isinstance(error, Damaged | UnknownVersion)
            raise StreamFailed(str(error) if is_clear else repr(error)) from error
        await due.release(self._database, held, moved.next_since)
        return moved

    async def _move(self, stream: Stream, until: int, in_use_until: int | None) -> Moved:
        while True:
            archived = await self._archived(stream)
            try:
                found = await cut.find(self.reader, stream, archived, until, in_use_until)
                return await self._move_after(stream, archived, found)
            except Damaged:
                # If the catalog has changed, another archiver moved the records first, so try again.
                if await self._archived(stream) == archived:
                    raise

    async def _move_after(self, stream: Stream, archived: Head, found: cut.Cut) -> Moved:
        ids = await writer.move(self._database, self.store, stream, archived, found.entries, found.is_whole)
        head = ids[-1].head if ids else archived
        # Pack even if nothing was moved, since an earlier archiver may have died before this step.
        if head.seq:
            await idempotency.pack(self._database, stream, head.seq)
        return Moved(head.seq - archived.seq, len(ids), found.next_since)

    async def _archived(self, stream: Stream) -> Head:
        last = await catalog.last(self._database, stream)
        return last.head if last else GENESIS
