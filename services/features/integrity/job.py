"""Verifies a batch of tables, in one of the audit's processes. Like a spectator, it reads no live secret."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from engine.messages import MAX_INTEGER, Decision
from engine.table import Table
from engine.table import events as e
from engine.tournament.events import RoundPaired
from events.log.export_format import FORMAT, TOURNAMENT_FORMAT, VERSION, Header
from events.log.export_reader import Log, Unreadable
from events.log.record import Record, StoredRecord
from events.redis.connection import Unavailable
from events.redis.database import Damaged, Database
from events.redis.keys import Stream
from events.store.archive.reader import ArchiveReader
from events.store.reader import StreamReader
from services.audit.verify import tournaments, verify
from services.audit.verify.claims import NO_CLAIMS
from services.features.integrity import scratch
from services.features.integrity.journal_check import Logged
from services.features.integrity.logged import LoggedOutcomes
from services.features.integrity.rows import Rows
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS

_ReadLog = Callable[[Stream, int], Log | None]


class Request(Struct, frozen=True):
    redis_url: str
    archive_url: str
    since: int
    wants_moves: bool


class Audited(Struct, frozen=True):
    """The result for one table or `tournament:ID`."""

    table: str
    outcome: Literal["sound", "fault", "unreadable", "skipped"]
    seq: int | None = None
    reason: str | None = None
    records: int = 0
    games: int = 0
    games_without_reveals: int = 0
    reveals_missed: int = 0
    logged: list[Logged] = []


def audit_tables(request: Request, tables: Sequence[str], rows_file: Path) -> list[Audited]:
    """Writes their games to a new scratch database. Raises `Unavailable` if Redis or the archive is down."""
    database = Database.at(request.redis_url)
    reader = StreamReader(database, ArchiveReader(database, request.archive_url))
    # The verifier is synchronous, so the event loop runs only during each read.
    with asyncio.Runner() as runner, closing(scratch.create(rows_file)) as rows:
        try:
            return [_audit(partial(_read_log, runner, reader), request, rows, table) for table in tables]
        finally:
            runner.run(database.close())


def _audit(read: _ReadLog, request: Request, rows: sqlite3.Connection, name: str) -> Audited:
    kind, _, id = name.rpartition(":")
    is_tournament = kind == TOURNAMENTS.name
    try:
        if not (log := read((TOURNAMENTS if is_tournament else TABLES).stream(id), request.since)):
            return Audited(name, "skipped")
        if is_tournament:
            return _audit_tournament(name, log, read)
        with rows:  # a transaction, so that an unreadable table leaves no rows
            return _audit_table(name, log, Rows(rows, request.since, request.wants_moves))
    except (Damaged, Unreadable) as error:
        return Audited(name, "unreadable", reason=str(error))
    except (Unavailable, sqlite3.OperationalError):
        raise
    except Exception as error:  # decoding a damaged record can raise anything
        return Audited(name, "unreadable", reason=repr(error))


def _read_log(runner: asyncio.Runner, reader: StreamReader, stream: Stream, since: int) -> Log | None:
    """The stream as a spectator would export it, or None if it has no record at or after `since`."""
    last = runner.run(reader.record(stream, runner.run(reader.last_seq(stream))))
    if last is None or last.public.at < since:
        return None
    head, is_a_table = last.public.head, stream.type == TABLES.name
    opened = runner.run(_opened_through(reader, stream, head.seq)) if is_a_table else 1

    def records() -> Iterator[Record]:
        seq = 1
        while seq <= head.seq and (page := runner.run(reader.commits_from(stream, seq))):
            for commit in page:
                yield from (one.shown_to(None, opened) for one in commit if one.public.seq <= head.seq)
            seq = page[-1][-1].public.seq + 1

    heading = (FORMAT, VERSION, stream.id) if is_a_table else (TOURNAMENT_FORMAT, VERSION, stream.name)
    return Header(*heading, head), records()


def _audit_tournament(name: str, log: Log, read: _ReadLog) -> Audited:
    """A fault within one of the tournament's tables is left for that table's own result."""
    own = list(log[1])
    paired = (msgspec.json.decode(one.data, type=RoundPaired) for one in own if one.type == RoundPaired.TYPE)
    tables = (read(TABLES.stream(one.table), 0) for round in paired for one in round.pairings)
    verdict = tournaments.verify((log[0], iter(own)), filter(None, tables), (), lambda _: NO_CLAIMS)
    if verdict.ok or verdict.table != name:
        return Audited(name, "sound", logged=_outcomes_of_tournament(own))
    return Audited(name, "fault", verdict.seq, verdict.reason)


def _outcomes_of_tournament(records: list[Record]) -> list[Logged]:
    outcomes = LoggedOutcomes()
    stored = [StoredRecord(record, record.secret) for record in outcomes.watching(records)]
    outcomes.note(TOURNAMENTS.follow(TOURNAMENTS.fold(None, stored[:1]).state, stored[1:]))
    return outcomes.found()


def _audit_table(name: str, log: Log, rows: Rows) -> Audited:
    outcomes, errors = LoggedOutcomes(), []

    def on_judged(decision: Decision[Table]) -> None:
        outcomes.note(decision)
        try:
            rows.note(decision)
        except Exception as error:  # the verifier would report it, even a full disk, as the log's fault
            errors.append(error)

    verdict = verify(log[0], outcomes.watching(log[1]), on_judged=on_judged)
    if errors:
        raise errors[0]
    return Audited(
        table=name,
        outcome="sound" if verdict.ok else "fault",
        seq=verdict.seq,
        reason=verdict.reason,
        records=verdict.judged_through,
        games=verdict.games,
        games_without_reveals=verdict.games_without_reveals,
        reveals_missed=sum(len(deal.missed) for deal in verdict.deals),
        logged=outcomes.found(),
    )


async def _opened_through(reader: StreamReader, stream: Stream, seq: int) -> int:
    """The last game whose secrets are public. It doesn't fold the log, which may be forged."""
    async for commit in reader.backwards(stream, seq):
        for stored in reversed(commit):
            match stored.public.type, msgspec.json.decode(stored.public.data):
                case e.TableClosed.TYPE, _:
                    return MAX_INTEGER
                case e.GameEnded.TYPE, {"result": {"number": int(number)}}:
                    return number
    return 0
