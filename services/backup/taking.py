"""Takes a backup of a service that may be running. It only reads, so play goes on."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import msgpack

from engine.messages import UnknownVersion
from events.log.record import GENESIS, Commit, Head, size_of
from events.redis.database import Damaged, Database
from events.redis.keys import SHARDS, Shard, Stream
from events.store import copying
from events.store.archive import catalog, segment
from events.store.archive.errors import BadSegment
from events.store.archive.reader import ArchiveReader
from events.store.archive.segment import Segment
from events.store.archive.writer import MOST_SEGMENT_BYTES, SEGMENT_RECORDS
from events.store.reader import StreamReader
from events.store.shard_clock import shard_time
from services.audit.ledger.books import Progress
from services.backup import cut, files
from services.backup.cut import Window
from services.backup.files import About, BackupError, File
from services.backup.inventory import Extent, Inventory
from services.runtime.batches import for_each

_SCRATCH = """
    CREATE TABLE listed_streams (name TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE listed_documents (key TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE noted (name TEXT PRIMARY KEY, seq INT, hash TEXT, archived INT) WITHOUT ROWID;
"""
_UNREADABLE = (Damaged, UnknownVersion, ValueError, TypeError, LookupError)


@dataclass
class Taken:
    """What a backup holds. It has no `file` if streams were unreadable, and that wasn't accepted."""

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
    if await copying.restore_under_way(database):
        raise BackupError("a restore into this Redis hasn't finished, so it holds only part of a service")
    reader = StreamReader(database, ArchiveReader(database, archive_url))
    if not accept_loss:
        await reader.archive.require_same()
    with files.held(folder):
        files.require_whole(earlier := files.listed(folder))
        with closing(Inventory(earlier)) as inventory:
            files.begin(folder, inventory.database)
            backup = _Backup(database, reader, inventory, progress)
            began_at = await backup.write()
            taken = backup.taken
            if inventory.totals()[0] and not taken.streams:
                raise BackupError(
                    f"Redis holds no tables or wallets, though the latest backup in {folder} does"
                )
            if accept_loss or not taken.failures:
                follows = earlier[-1].path.name if earlier else ""
                about = About(began_at=began_at, follows=follows, left_out=sorted(taken.failures))
                taken.file = files.finish(folder, inventory.database, len(earlier) + 1, about)
            return taken


class _Backup:
    """Writes to the new file how the service differs from the inventory."""

    def __init__(
        self, database: Database, reader: StreamReader, inventory: Inventory, progress: Progress
    ) -> None:
        self.taken = Taken()
        self._database, self._reader, self._inventory, self._progress = database, reader, inventory, progress
        self._sql = inventory.database.execute
        self._recent: list[Stream] = []
        self._to_copy = 0
        inventory.database.executescript(_SCRATCH)

    async def write(self) -> int:
        """Gives the time at which it began."""
        began_at = (await shard_time(self._database, SHARDS[0])).now
        # Documents go first, so that an account never comes without its wallet.
        await self._copy_documents()
        began = await self._times()
        await self._note_ends()
        window = Window(began, await self._times())
        rows = self._sql("SELECT * FROM noted")
        await for_each((Extent.of_row(*row) for row in rows), lambda extent: self._copy_noted(extent, window))
        await self._extend_to_causes(window)
        self._sql(
            "INSERT INTO new.streams SELECT name, 0, '', 0 FROM main.streams WHERE name NOT IN listed_streams"
        )
        self.taken.streams, records = self._sql("SELECT count(), total(seq) FROM noted").fetchone()
        self.taken.records = int(records)
        return began_at

    async def _times(self) -> dict[Shard, int]:
        times = await asyncio.gather(*(shard_time(self._database, shard) for shard in SHARDS))
        return {shard: time.now for shard, time in zip(SHARDS, times, strict=True)}

    async def _copy_documents(self) -> None:
        async def copy(text: str) -> None:
            if contents := await copying.dump(self._database, text):
                self.taken.documents += 1
                packed, known = (
                    msgpack.encode(contents),
                    "SELECT 1 FROM main.documents WHERE key = ?1 AND contents = ?2",
                )
                self._sql(
                    f"INSERT INTO new.documents SELECT ?1, ?2 WHERE NOT EXISTS ({known})", [text, packed]
                )
            else:
                self._sql("INSERT INTO new.documents VALUES (?, NULL)", [text])

        async for text in copying.document_keys(self._database):
            self._sql("INSERT OR IGNORE INTO listed_documents VALUES (?)", [text])
        await for_each((text for [text] in self._sql("SELECT key FROM listed_documents")), copy)
        self._sql(
            "INSERT INTO new.documents SELECT key, NULL FROM main.documents WHERE key NOT IN listed_documents"
        )

    async def _note_ends(self) -> None:
        """Notes where each stream ends now. That is quick, which keeps the cut's window short."""

        async def note(stream: Stream) -> None:
            archived = await catalog.last_seq(self._database, stream)  # first, so that it isn't past the head
            head, is_in_redis = await self._reader.head(stream)
            extent = Extent(stream, head, archived if is_in_redis else head.seq)
            self._sql("INSERT INTO noted VALUES (?, ?, ?, ?)", extent.row)
            self._to_copy += max(0, head.seq - self._inventory.extent(stream).head.seq)

        async for name in self._reader.stream_names():
            self._sql("INSERT OR IGNORE INTO listed_streams VALUES (?)", [name])
        streams = (Stream.named(name) for [name] in self._sql("SELECT name FROM listed_streams"))
        await for_each(streams, lambda stream: self._guarded(stream, note(stream)))

    async def _copy_noted(self, extent: Extent, window: Window) -> None:
        async def copy() -> None:
            stream, had = extent.stream, self._inventory.extent(extent.stream)
            if had.head != extent.head:
                # After a restore, the stream may have taken another course than the folder knows.
                known = await self._reader.record(stream, had.head.seq) if had.head.seq else None
                is_continued = known and known.public.head == had.head and had.head.seq < extent.head.seq
                last_at = await self._copy(extent, had.head if is_continued else GENESIS)
                if not window.is_before(stream, last_at):
                    self._recent.append(stream)
            if had != extent:
                self._sql("INSERT INTO new.streams VALUES (?, ?, ?, ?)", extent.row)

        await self._guarded(extent.stream, copy())

    async def _extend_to_causes(self, window: Window) -> None:
        def noted(stream: Stream) -> Extent:
            row = self._sql("SELECT * FROM noted WHERE name = ?", [stream.name]).fetchone()
            return Extent.of_row(*row) if row else Extent(stream, GENESIS, 0)

        ends = await cut.extensions(
            self._reader, window, self._recent, lambda one: noted(one).head, self.taken.failures
        )
        for stream, head in ends.items():
            extent = (was := noted(stream))._replace(head=head)
            await self._copy(extent, was.head)
            self._sql("INSERT OR IGNORE INTO listed_streams VALUES (?)", [stream.name])
            for table in ("noted", "new.streams"):
                self._sql(f"REPLACE INTO {table} VALUES (?, ?, ?, ?)", extent.row)

    async def _copy(self, extent: Extent, previous: Head) -> int:
        """Writes the records after `previous`, checking their chain. Gives the time of the last."""
        stream, at = extent.stream, 0
        async for commits in _in_segments(self._reader, extent, previous):
            is_final = commits[-1][-1].public.seq == extent.archived == extent.head.seq
            id, data = segment.encode(stream, previous, commits, is_final)
            try:
                is_intact = Segment(id, data).commits == commits
            except BadSegment:
                is_intact = False
            if not is_intact:
                raise ValueError(f"records {previous.seq + 1} to {id.head.seq} don't match their hashes")
            row = stream.name, id.head.seq, id.head.hash, id.digest, previous.hash, data
            self._sql("INSERT INTO new.segments VALUES (?, ?, ?, ?, ?, ?)", row)
            self.taken.new_records += id.head.seq - previous.seq
            self._progress(self.taken.new_records, max(self.taken.new_records, self._to_copy))
            previous, at = id.head, commits[-1][-1].public.at
        if previous != extent.head:
            raise BackupError(
                f"{stream.name} lost records while it was read, as in a failover; run this again"
            )
        return at

    async def _guarded(self, stream: Stream, work: Awaitable[None]) -> None:
        try:
            await work
        except _UNREADABLE as error:
            self.taken.failures[stream.name] = str(error)


async def _in_segments(reader: StreamReader, extent: Extent, previous: Head) -> AsyncIterator[list[Commit]]:
    """The commits after `previous`, in runs. One ends where the archived records do."""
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
