"""Checks the journal against the tables and tournaments, in both directions. The service may be running.

An entry is newer than its record, and an outcome leaves its outbox only after it has entered the journal.
So this notes the journal's size before any table is read, and afterwards reads the outboxes and then the
journal. It compares them in a temporary file, to spare memory.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from hashlib import sha256
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from engine.journal import state
from engine.journal.entries import Entry, GameEntry, TournamentEntry
from engine.journal.events import EntryAdded, JournalRestated, seq_of, size_at
from engine.journal.state import Journal
from engine.messages import Event, UnknownVersion
from events.log import chain
from events.log.export_reader import BadRecord
from events.log.record import GENESIS, Head
from events.redis.database import Damaged, Database
from events.redis.keys import SHARDS, Stream
from events.store.reader import Lost, StreamReader
from services.features.journal import outcomes
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL, JOURNALS
from services.platform.journal import reading

_SCHEMA = """
    CREATE TABLE entered (
        hash TEXT PRIMARY KEY, stream TEXT, seq INT, digest BLOB, what TEXT, position INT, at INT
    );
    CREATE TABLE logged (hash TEXT PRIMARY KEY, stream TEXT, seq INT, at INT, digest BLOB, is_recent INT);
    CREATE TABLE waiting (hash TEXT PRIMARY KEY);
    CREATE TABLE unjudged (stream TEXT PRIMARY KEY);
"""
_NOT_IN_ITS_LOG = """
    SELECT entered.stream, entered.seq, what, position, logged.hash IS NOT NULL
    FROM entered LEFT JOIN logged USING (hash)
    WHERE position < ? AND entered.at >= ? AND entered.stream NOT IN unjudged
        AND (logged.hash IS NULL OR logged.digest != entered.digest)
    ORDER BY position
"""
_NOT_IN_THE_JOURNAL = """
    SELECT stream, seq FROM logged
    WHERE (is_recent OR ?) AND at > ?
        AND hash NOT IN waiting AND hash NOT IN (SELECT hash FROM entered)
    ORDER BY stream, seq
"""


class Logged(NamedTuple):
    """An outcome in a table's or tournament's own log."""

    hash: str
    seq: int
    at: int
    digest: bytes | None
    """The `digest_of` its entry, or None if the verifier didn't get that far."""
    is_recent: bool = False
    """Whether its rules are newer than the journal, so that it can't be waiting for the backfill."""


class Mismatch(NamedTuple):
    stream: str
    seq: int | None
    reason: str
    is_fault: bool = True
    """False if something merely couldn't be read."""


def digest_of(entry: Entry) -> bytes:
    return sha256(json.encode(replace(entry, position=0), order="sorted")).digest()


class JournalCheck:
    """Call `begin`, then `note` each stream's outcomes, then `finish`."""

    def __init__(self, database: Database, reader: StreamReader, since: int) -> None:
        self.entries = 0
        """How many of the journal's entries were read."""
        self._database, self._reader, self._since = database, reader, since
        self._size_at_first = 0
        self._lost: list[Mismatch] = []
        self._lost_until = -1
        """An outcome from before this time may be among entries that are lost."""
        self.is_backfilled = False
        self._scratch = sqlite3.connect("")
        self._scratch.executescript(_SCHEMA)

    async def begin(self) -> None:
        self.is_backfilled = bool(await reading.backfilled(self._database).read())
        self._size_at_first = size_at((await self._reader.head(JOURNAL))[0].seq)

    def note(self, stream: str, logged: Iterable[Logged] | None) -> None:
        """`logged` is None if the stream is unreadable or has a fault, which is reported by itself."""
        if logged is None:
            self._scratch.execute("INSERT INTO unjudged VALUES (?)", [stream])
        rows = ((one.hash, stream, one.seq, one.at, one.digest, one.is_recent) for one in logged or ())
        self._scratch.executemany("INSERT OR IGNORE INTO logged VALUES (?, ?, ?, ?, ?, ?)", rows)

    async def finish(self) -> list[Mismatch]:
        with closing(self._scratch):
            await self._read_outboxes()
            try:
                await self._read_journal()
            except BadRecord as bad:
                return [Mismatch(JOURNAL.name, bad.seq, str(bad)), *self._missing_from_logs()]
            except (Damaged, UnknownVersion, ValueError) as error:
                return [Mismatch(JOURNAL.name, None, str(error), is_fault=False), *self._missing_from_logs()]
            left_out = self._scratch.execute(_NOT_IN_THE_JOURNAL, [self.is_backfilled, self._lost_until])
            reason = "The journal leaves out the outcome in record {}."
            return [
                *self._lost,
                *self._missing_from_logs(),
                *(Mismatch(name, seq, reason.format(seq)) for name, seq in left_out),
            ]

    def _missing_from_logs(self) -> Iterator[Mismatch]:
        found = self._scratch.execute(_NOT_IN_ITS_LOG, [self._size_at_first, self._since])
        for stream, seq, what, position, is_logged in found:
            how = (
                "differs from its own log"
                if is_logged
                else "is missing from its own log, or that log is gone"
            )
            yield Mismatch(stream, seq, f"Entry {position} of the journal is of {what}, which {how}.")

    async def _read_outboxes(self) -> None:
        for shard in SHARDS:
            async for page in self._database.scan_key(shard, "ZSCAN", shard.index(outbox.INDEX)):
                for member in page:
                    with suppress(ValueError):
                        self._scratch.execute(
                            "REPLACE INTO waiting VALUES (?)", [outbox.entry_in(member).hash]
                        )

    async def _read_journal(self) -> None:
        """Raises `BadRecord` at the first record that breaks the journal's rules. It skips lost ones."""
        journal, head, at = None, GENESIS, 0
        async for stored in self._reader.surviving(JOURNAL, 1, (await self._reader.head(JOURNAL))[0].seq):
            if isinstance(stored, Lost):
                self._lost.append(Mismatch(JOURNAL.name, stored.first, stored.reason, is_fault=False))
                journal, head = None, Head(stored.last, "")
                continue
            record, event = stored.public, JOURNALS.event(None, stored)
            if head.hash:
                chain.check(record, head, at)
            else:
                self._lost_until = record.at
            # After a loss, the tree can be checked again only from the next snapshot.
            if (journal or not self._lost) and not _may_follow(journal, event):
                raise BadRecord(record.seq, f"Record {record.seq} doesn't follow from those before it.")
            if journal or isinstance(event, JournalRestated):
                journal = state.evolve(journal, event)
            head, at = record.head, record.at
            if isinstance(event, EntryAdded):
                await self._note_entry(event.entry)

    async def _note_entry(self, entry: Entry) -> None:
        what = (
            f"game {entry.number}" if isinstance(entry, GameEntry) else f"the outcome in record {entry.seq}"
        )
        row = entry.hash, entry.stream, entry.seq, digest_of(entry), what, entry.position, entry.at
        if not self._scratch.execute(
            "INSERT OR IGNORE INTO entered VALUES (?, ?, ?, ?, ?, ?, ?)", row
        ).rowcount:
            raise BadRecord(seq_of(entry.position), f"Entry {entry.position} repeats an earlier one.")
        self.entries += 1
        if not isinstance(entry, GameEntry | TournamentEntry):  # no job reads wallets or the operator's log
            try:
                found = await outcomes.at(self._reader, Stream.named(entry.stream), entry.seq)
            except Damaged:
                self._scratch.execute("REPLACE INTO unjudged VALUES (?)", [entry.stream])
            else:
                self.note(
                    entry.stream, [Logged(found.hash, found.seq, found.at, digest_of(found))] if found else []
                )


def _may_follow(journal: Journal | None, event: Event) -> bool:
    if journal is None:
        return isinstance(event, JournalRestated) and [event] == state.create(event.origin, event.at).events
    if isinstance(event, EntryAdded):
        return journal.room > 0 and event.entry.position == journal.size
    return not journal.room and event == state.restated(journal)
