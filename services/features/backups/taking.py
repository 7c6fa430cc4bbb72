"""Takes a backup of a service that may be running. It only reads, so play goes on."""

import asyncio
from collections.abc import Awaitable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from events.log.record import GENESIS, Head
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard, Stream
from events.store.archive import catalog
from events.store.archive.reader import ArchiveReader
from events.store.batches import Progress, for_each
from events.store.reader import StreamReader
from events.store.shard_clock import shard_time
from services.features.backups import cut, files, writing
from services.features.backups.cut import Window
from services.features.backups.files import About, BackupError, File
from services.features.backups.inventory import Extent, Inventory

_SCRATCH = """
    CREATE TABLE listed (name TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE noted (name TEXT PRIMARY KEY, seq INT, hash TEXT, archived INT) WITHOUT ROWID;
"""


@dataclass
class Taken:
    """What a backup holds. `file` is None if any stream was unreadable and `accept_loss` wasn't set."""

    file: File | None = None
    streams: int = 0
    records: int = 0
    new_records: int = 0
    documents: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Why each of these streams couldn't be read."""


async def take(
    database: Database,
    folder: Path,
    progress: Progress = lambda *_: None,
    archive_url: str = "",
    *,
    accept_loss: bool = False,
) -> Taken:
    """Adds a backup to the folder, with only what the folder's latest lacks."""
    reader = StreamReader(database, ArchiveReader(database, archive_url))
    if not accept_loss:
        await reader.archive.require_same()
    with files.exclusive(folder):
        files.require_whole(earlier := files.listed(folder), advice="Begin a new folder")
        with closing(Inventory(earlier)) as inventory:
            files.begin(folder, inventory.database)
            began_at = (await shard_time(database, SHARDS[0])).now
            # Documents are copied before streams, so that every account in the backup has its wallet.
            taken = Taken(documents=await writing.documents(database, inventory.database))
            set_back = await _Streams(database, reader, inventory, progress, taken).copy()
            # Names are copied after streams, so that every wallet in the backup has its name.
            taken.documents += await writing.names(database, inventory.database)
            if set_back and not accept_loss:
                raise BackupError(
                    f"{set_back:,} of the streams in the latest backup in {folder} are gone or have lost"
                    " records. If this is another service, use another folder. If you have restored an"
                    " earlier backup, add --accept-loss"
                )
            if accept_loss or not taken.failures:
                follows = earlier[-1].path.name if earlier else ""
                about = About(began_at=began_at, follows=follows, left_out=sorted(taken.failures))
                taken.streams, taken.records = inventory.totals(with_new=True)
                taken.file = files.finish(folder, inventory.database, len(earlier) + 1, about)
            return taken


class _Streams:
    """Copies the streams. Its lists are tables in the inventory's database, so that they take no memory.

    `main.streams` has the latest backup's streams, and `listed` has the service's. `noted` has where each of
    the service's ends, and `new.streams` has the changes that go into the new file.
    """

    def __init__(
        self, database: Database, reader: StreamReader, inventory: Inventory, progress: Progress, taken: Taken
    ) -> None:
        self._database, self._reader, self._inventory = database, reader, inventory
        self._progress, self._taken = progress, taken
        self._sql = inventory.database.execute
        self._recent: list[Stream] = []
        self._to_copy = self._diverged = 0
        inventory.database.executescript(_SCRATCH)

    async def copy(self) -> int:
        """Returns how many streams of the latest backup are gone, or have lost records since."""
        began = await self._times()
        await self._note_ends()
        window = Window(began, await self._times())
        noted = (Extent.of_row(*row) for row in self._sql("SELECT * FROM noted"))
        await for_each(noted, lambda extent: self._guarded(extent.stream, self._copy_noted(extent, window)))
        await self._extend_to_causes(window)
        gone = self._sql(
            "INSERT INTO new.streams SELECT name, 0, '', 0 FROM main.streams WHERE name NOT IN listed"
        )
        return gone.rowcount + self._diverged

    async def _times(self) -> dict[Shard, int]:
        times = await asyncio.gather(*(shard_time(self._database, shard) for shard in SHARDS))
        return {shard: time.now for shard, time in zip(SHARDS, times, strict=True)}

    async def _note_ends(self) -> None:
        """Notes where each stream ends now. It reads only heads, so all are noted at nearly the same time."""

        async def note(stream: Stream) -> None:
            # Read the archive's end before the head, so that it is never past the head.
            archived = await catalog.last_seq(self._database, stream)
            head, is_in_redis = await self._reader.head(stream)
            extent = await self._counting_copies_as_unarchived(
                Extent(stream, head, archived if is_in_redis else head.seq)
            )
            self._sql("INSERT INTO noted VALUES (?, ?, ?, ?)", extent.row)
            self._to_copy += max(0, head.seq - self._inventory.extent(stream).head.seq)

        async for name in self._reader.stream_names():
            self._sql("INSERT OR IGNORE INTO listed VALUES (?)", [name])
        streams = (Stream.named(name) for [name] in self._sql("SELECT name FROM listed"))
        await for_each(streams, lambda stream: self._guarded(stream, note(stream)))

    async def _counting_copies_as_unarchived(self, extent: Extent) -> Extent:
        """Redis may have a copy of a stream's last segments. A restore must put those in Redis too."""
        first = await self._reader.first_in_redis(extent.stream) if extent.archived else None
        return extent._replace(archived=min(extent.archived, first.seq - 1)) if first else extent

    async def _copy_noted(self, extent: Extent, window: Window) -> None:
        had = self._inventory.extent(extent.stream)
        if had.head != extent.head:
            continues = await self._continues(extent, had.head)
            self._diverged += not continues
            last_at = await self._copy(extent, had.head if continues else GENESIS)
            if not window.is_before(extent.stream, last_at):
                self._recent.append(extent.stream)
        if had != extent:
            self._sql("INSERT INTO new.streams VALUES (?, ?, ?, ?)", extent.row)

    async def _continues(self, extent: Extent, earlier: Head) -> bool:
        """Whether the stream still holds this record. A restore may have given it a different history."""
        if earlier == GENESIS:
            return True
        if earlier.seq >= extent.head.seq:
            return False
        held = await self._reader.record(extent.stream, earlier.seq)
        return held is not None and held.public.head == earlier

    async def _extend_to_causes(self, window: Window) -> None:
        async def extend(was: Extent, head: Head) -> None:
            await self._copy(
                extent := await self._counting_copies_as_unarchived(was._replace(head=head)), was.head
            )
            self._sql("INSERT OR IGNORE INTO listed VALUES (?)", [extent.stream.name])
            self._sql("REPLACE INTO new.streams VALUES (?, ?, ?, ?)", extent.row)

        noted, failures = partial(self._inventory.extent, table="noted"), self._taken.failures
        ends = await cut.extensions(self._reader, window, self._recent, lambda one: noted(one).head, failures)
        for stream, head in ends.items():
            await self._guarded(stream, extend(noted(stream), head))

    async def _copy(self, extent: Extent, previous: Head) -> int:
        """Writes the records after `previous`, and returns the time of the last."""
        at, taken = 0, self._taken
        async for commits in writing.records(self._reader, self._inventory.database, extent, previous):
            at = commits[-1][-1].public.at
            taken.new_records += sum(map(len, commits))
            self._progress(taken.new_records, max(taken.new_records, self._to_copy))
        return at

    async def _guarded(self, stream: Stream, work: Awaitable[None]) -> None:
        try:
            await work
        except cut.UNREADABLE as error:
            self._taken.failures[stream.name] = str(error)
