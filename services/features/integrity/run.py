"""Shares the tables out among processes, and gathers what they find."""

import asyncio
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from events.redis.database import Database
from events.store.archive.reader import ArchiveReader
from events.store.batches import Progress, batched
from events.store.reader import StreamReader
from services.features.integrity import account_ages, player_names, rating_changes, scratch
from services.features.integrity.findings.screening import Screening, screen
from services.features.integrity.job import Request, audit_tables
from services.features.integrity.journal_check import JournalCheck
from services.features.integrity.report import files
from services.features.integrity.totals import AuditReport, TableProblem
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.processes.pool import process_pool

_MOST_PER_BATCH = 50


class Output(NamedTuple):
    folder: Path
    url: str
    """The service's address, for links to replays."""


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
    out: Output | None,
    progress: Progress,
) -> tuple[AuditReport, Screening]:
    """Verifies all tables in `jobs` processes, screens their games, and writes any files to `out`."""
    if out:
        files.prepare(out.folder)
    reader = StreamReader(database, ArchiveReader(database, request.archive_url))
    with closing(scratch.create()) as rows:
        report = _verify(runner, database, reader, request, jobs, rows, progress)
        scratch.index(rows)
        runner.run(player_names.fill_in(rows, database))
        report.gaps += runner.run(rating_changes.fill_in(rows, database, reader))
        report.gaps += runner.run(account_ages.fill_in(rows, reader))
        screening = screen(rows, request.since)
        report.findings = len(screening.findings)
        if out:
            files.write(out.folder, out.url, rows, report, screening)
    return report, screening


def _verify(
    runner: asyncio.Runner,
    database: Database,
    reader: StreamReader,
    request: Request,
    jobs: int,
    rows: sqlite3.Connection,
    progress: Progress,
) -> AuditReport:
    runner.run((journal := JournalCheck(database, reader, request.since)).begin())
    tables = runner.run(_tables_of(reader))
    report, done = AuditReport(), 0
    batches = list(batched(tables, min(_MOST_PER_BATCH, len(tables) // (4 * jobs) + 1)))
    with TemporaryDirectory() as folder, process_pool(max(1, min(jobs, len(batches)))) as pool:
        parts = [Path(folder, str(number)) for number in range(len(batches))]
        for part, results in zip(
            parts, pool.map(partial(audit_tables, request), batches, parts), strict=True
        ):
            scratch.merge(rows, part)
            for found in results:
                report.add(found)
                stream = found.table if ":" in found.table else TABLES.stream(found.table).name
                journal.note(stream, found.logged if found.outcome in ("sound", "skipped") else None)
            done += len(results)
            progress(done, len(tables))
    for stream, seq, reason, is_fault in runner.run(journal.finish()):
        report.add_problem(TableProblem(stream.removeprefix(f"{TABLES.name}:"), seq, reason), is_fault)
    report.journal_entries = journal.entries
    report.journal_checked = journal.is_backfilled
    if not report.journal_checked:
        report.gaps.append(
            "The journal wasn't checked for left-out games, because older games have yet to enter it."
            " Run `croupier migrate`, and then audit again."
        )
    return report
