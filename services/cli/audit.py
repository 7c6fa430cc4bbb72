"""`croupier audit`: verifies a whole service."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli.connected import DataDir, RedisUrl, connect
from services.cli.options import usable_cores
from services.cli.terminal import give_up, one_line, print_json

if TYPE_CHECKING:
    from services.features.integrity.run import AuditReport


def audit(
    redis_url: RedisUrl = None,
    data_dir: DataDir = None,
    since: Annotated[
        str, typer.Option(metavar="TIME", help="Only tables with a record since this ISO 8601 date or time.")
    ] = "0",
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="Processes. Default: one a core.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write games.csv and entrants.csv there.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Verify all tables, tournaments and the journal. Exit 0: sound. 1: a fault. 2: something unreadable."""
    from concurrent.futures import BrokenExecutor

    from services.features.integrity import run
    from services.features.integrity.job import Request
    from services.platform.formats import moments

    try:
        since_ms = moments.parse(since)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--since") from None

    try:
        with connect(redis_url, data_dir, "Verifying") as (database, settings, progress, runner):
            request = Request(settings.redis_url, settings.archive_url, since_ms, wants_rows=bool(out))
            folder = out and out.expanduser()
            report = run.audit(runner, database, request, jobs or usable_cores(), folder, progress)
    except OSError as error:
        give_up(f"can't write to {out}: {error.strerror}")
    except BrokenExecutor:
        give_up("one of the audit's processes was killed; if memory is short, try fewer --jobs")
    if as_json:
        print_json(report)
    else:
        _show(report)
    raise typer.Exit(1 if report.faults else 2 if report.unreadable else 0)


def _named(table: str) -> str:
    if table.startswith("journal:"):
        return "the journal"
    return table.replace(":", " ") if ":" in table else f"table {table}"


def _show(report: "AuditReport") -> None:
    for fault in report.faults:
        print(one_line(f"FAULT in {_named(fault.table)} at record {fault.seq}: {fault.reason}"))
    for problem in report.unreadable:
        print(one_line(f"Can't read {_named(problem.table)}: {problem.reason}"))
    verdict = f"Faults: {len(report.faults):,}. Unreadable: {len(report.unreadable):,}."
    judged = f"Tables: {report.tables:,}. Games: {report.games:,}. Records: {report.records:,}."
    judged += f" Tournaments: {report.tournaments:,}." if report.tournaments else ""
    typer.secho(
        f"{'Sound.' if report.ok else verdict} {judged}", fg="green" if report.ok else "red", bold=True
    )
    print(f"Entries in the journal: {report.journal_entries:,}.")
    print(f"Games with no reveal: {report.games_without_reveals:,}. Withheld: {report.reveals_missed:,}.")
