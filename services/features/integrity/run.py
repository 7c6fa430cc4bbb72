"""Shares the tables out among processes, and gathers what they find."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import TextIO

from events.redis.database import Database
from events.store.archive.reader import ArchiveReader
from events.store.batches import Progress, batched
from events.store.reader import StreamReader
from services.features.integrity.job import Finding, Request, audit_tables
from services.features.integrity.journal_check import JournalCheck
from services.features.integrity.rows import EntrantRow, GameRow
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.formats import spreadsheets
from services.platform.processes.pool import process_pool

_MOST_PER_BATCH = 50
_FILES = (("games.csv", GameRow), ("entrants.csv", EntrantRow))


@dataclass
class TableProblem:
    table: str
    seq: int | None
    reason: str | None


@dataclass
class AuditReport:
    """`records` and `games` count what was verified. `ok` means that no table is at fault or unreadable."""

    ok: bool = True
    tables: int = 0
    records: int = 0
    games: int = 0
    games_without_reveals: int = 0
    reveals_missed: int = 0
    faults: list[TableProblem] = field(default_factory=list)
    unreadable: list[TableProblem] = field(default_factory=list)
    tournaments: int = 0
    journal_entries: int = 0

    def add(self, found: Finding) -> None:
        if found.table.startswith(f"{TOURNAMENTS.name}:"):
            self.tournaments += found.outcome != "skipped"
        else:
            self.tables += found.outcome != "skipped"
        self.records += found.records
        self.games += found.games
        self.games_without_reveals += found.games_without_reveals
        self.reveals_missed += found.reveals_missed
        if found.outcome in ("fault", "unreadable"):
            self.add_problem(TableProblem(found.table, found.seq, found.reason), found.outcome == "fault")

    def add_problem(self, problem: TableProblem, is_fault: bool) -> None:
        (self.faults if is_fault else self.unreadable).append(problem)
        self.ok = False


async def _tables_of(reader: StreamReader) -> list[str]:
    await reader.archive.require_same()
    streams = await reader.streams()
    return [
        *(stream.id for stream in streams if stream.type == TABLES.name),
        *(stream.name for stream in streams if stream.type == TOURNAMENTS.name),
    ]


def audit(
    runner: asyncio.Runner,
    database: Database,
    request: Request,
    jobs: int,
    out: Path | None,
    progress: Progress,
) -> AuditReport:
    """Verifies all tables in `jobs` processes, and writes the CSV files to the folder `out`, if given."""
    reader = StreamReader(database, ArchiveReader(database, request.archive_url))
    runner.run((journal := JournalCheck(database, reader, request.since)).begin())
    tables = runner.run(_tables_of(reader))
    report, done = AuditReport(), 0
    batches = list(batched(tables, min(_MOST_PER_BATCH, len(tables) // (4 * jobs) + 1)))
    with ExitStack() as stack:
        files = [stack.enter_context(_csv(out, *file)) for file in _FILES] if out else []
        pool = stack.enter_context(process_pool(max(1, min(jobs, len(batches)))))
        for findings in pool.map(partial(audit_tables, request), batches):
            for found in findings:
                report.add(found)
                stream = found.table if ":" in found.table else TABLES.stream(found.table).name
                journal.note(stream, found.logged if found.outcome in ("sound", "skipped") else None)
                for file, lines in zip(files, (found.games_csv, found.entrants_csv), strict=False):
                    file.write(lines)
            done += len(findings)
            progress(done, len(tables))
    for stream, seq, reason, is_fault in runner.run(journal.finish()):
        report.add_problem(TableProblem(stream.removeprefix(f"{TABLES.name}:"), seq, reason), is_fault)
    report.journal_entries = journal.entries
    return report


@contextmanager
def _csv(folder: Path, name: str, row: type) -> Iterator[TextIO]:
    """Opens a CSV file and writes its heading. The file is named `NAME.partial` until the block succeeds."""
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = folder / f"{name}.partial"
    try:
        with unfinished.open("w", encoding="utf-8", newline="") as file:
            file.write(spreadsheets.heading(column.name for column in fields(row)))
            yield file
        unfinished.replace(folder / name)
    finally:
        unfinished.unlink(missing_ok=True)
