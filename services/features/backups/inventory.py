"""Merges a chain of incremental backups into one listing, in a temporary database so as to spare memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from msgspec import msgpack

from engine.messages import MAX_INTEGER
from events.log.record import GENESIS, Head
from events.redis.keys import Stream
from events.store.archive.segment import SegmentId
from events.store.copying import Contents
from services.features.backups import files
from services.features.backups.files import BackupError, File

_SEGMENTS = """
    CREATE TABLE segments (
        stream TEXT, hash TEXT, seq INT, digest TEXT, previous TEXT, file INT, row INT,
        PRIMARY KEY (stream, hash)
    ) WITHOUT ROWID;
"""


class Extent(NamedTuple):
    """A stream's last record, and the number of its last record that had moved to the archive."""

    stream: Stream
    head: Head
    archived: int

    @classmethod
    def of_row(cls, name: str, seq: int, hash: str, archived: int) -> "Extent":
        return cls(Stream.named(name), Head(seq, hash), archived)

    @property
    def row(self) -> tuple[str, int, str, int]:
        return self.stream.name, self.head.seq, self.head.hash, self.archived


class Inventory:
    """The streams and documents as of the last backup in `run`. Call `require_whole` on it first."""

    def __init__(self, run: list[File], *, with_segments: bool = False) -> None:
        self._run = run
        self.database = sqlite3.connect("", uri=True)  # "" opens a private temporary file with no name
        self.database.executescript("PRAGMA journal_mode = OFF;" + files.SCHEMA + _SEGMENTS)
        for number, file in enumerate(run):
            self.database.execute("ATTACH ? AS old", [file.uri])
            self.database.execute("REPLACE INTO main.streams SELECT * FROM old.streams")
            self.database.execute("REPLACE INTO main.documents SELECT * FROM old.documents")
            if with_segments:
                places = "SELECT stream, hash, seq, digest, previous, ?, rowid FROM old.segments"
                self.database.execute(f"REPLACE INTO main.segments {places}", [number])
            self.database.commit()
            self.database.execute("DETACH old")
        self.database.executescript(
            "DELETE FROM streams WHERE seq = 0; DELETE FROM documents WHERE contents IS NULL"
        )

    def close(self) -> None:
        self.database.close()

    def totals(self, *, with_new: bool = False) -> tuple[int, int]:
        """Returns the numbers of streams and of records. `with_new` includes the file being written."""
        streams = "main.streams"
        if with_new:
            unchanged = "SELECT seq FROM main.streams WHERE name NOT IN (SELECT name FROM new.streams)"
            streams = f"({unchanged} UNION ALL SELECT seq FROM new.streams WHERE seq > 0)"
        count, records = self.database.execute(f"SELECT count(), total(seq) FROM {streams}").fetchone()
        return count, int(records)

    def extent(self, stream: Stream, table: str = "main.streams") -> Extent:
        row = self.database.execute(f"SELECT * FROM {table} WHERE name = ?", [stream.name]).fetchone()
        return Extent.of_row(*row) if row else Extent(stream, GENESIS, 0)

    def extents(self) -> Iterator[Extent]:
        return (Extent.of_row(*row) for row in self.database.execute("SELECT * FROM main.streams"))

    def documents(self) -> Iterator[tuple[str, Contents]]:
        for key, packed in self.database.execute("SELECT * FROM main.documents"):
            yield key, msgpack.decode(packed, type=Contents)

    def segments(
        self, extent: Extent, after: int = 0, through: int = MAX_INTEGER
    ) -> Iterator[tuple[SegmentId, bytes]]:
        """Yields the segments that hold the stream's records `after` + 1 to `through`, oldest first."""
        stream, hash, chain = extent.stream, extent.head.hash, []
        while hash != GENESIS.hash:
            query = "SELECT seq, digest, previous, file, row FROM main.segments WHERE stream = ? AND hash = ?"
            if not (found := self.database.execute(query, [stream.name, hash]).fetchone()):
                raise BackupError(f"the backup lacks some records of {stream.name}")
            seq, digest, previous, number, row = found
            chain.append((SegmentId(stream, Head(seq, hash), digest), self._run[number], row))
            hash = previous
        for id, file, row in (link for link in reversed(chain) if link[0].head.seq > after):
            with closing(sqlite3.connect(file.uri, uri=True)) as database:
                [data] = database.execute("SELECT data FROM segments WHERE rowid = ?", [row]).fetchone()
            yield id, data
            if id.head.seq >= through:
                return
