"""`croupier audit`: verifies a whole service."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from services.cli.connected import DataDir, RedisUrl, connect
from services.cli.options import DEFAULT_HOST, DEFAULT_PORT, usable_cores
from services.cli.terminal import give_up, one_line, print_json

if TYPE_CHECKING:
    from services.features.integrity.findings.screening import Screening
    from services.features.integrity.totals import AuditReport

_FINDINGS_SHOWN = 10


def audit(
    redis_url: RedisUrl = None,
    data_dir: DataDir = None,
    since: Annotated[
        str, typer.Option(metavar="TIME", help="Only tables with a record since this ISO 8601 date or time.")
    ] = "0",
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="Processes. Default: one a core.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write report.html and the CSV files there.")
    ] = None,
    url: Annotated[
        str,
        typer.Option("--url", envvar="CROUPIER_URL", help="The service, for the report's links to replays."),
    ] = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}",
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Verify all tables, tournaments and the journal. Exit 0: sound. 1: a fault. 2: something unreadable."""
    import sqlite3
    from concurrent.futures import BrokenExecutor

    from services.features.integrity import run
    from services.features.integrity.job import Request
    from services.platform.formats import moments

    try:
        since_ms = moments.parse(since)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--since") from None
    output = run.Output(out.expanduser(), _web_address(url)) if out else None

    try:
        with connect(redis_url, data_dir, "Verifying") as (database, settings, progress, runner):
            request = Request(settings.redis_url, settings.archive_url, since_ms, wants_moves=bool(out))
            report, screening = run.audit(runner, database, request, jobs or usable_cores(), output, progress)
    except OSError as error:
        give_up(f"can't write to {error.filename or out}: {error.strerror}")
    except sqlite3.OperationalError as error:
        give_up(f"can't use the audit's temporary files: {error}; TMPDIR chooses their folder")
    except BrokenExecutor:
        give_up("one of the audit's processes was killed; if memory is short, try fewer --jobs")
    if as_json:
        print_json(report)
    else:
        _show(report)
        _show_findings(report, screening, output and output.folder)
    raise typer.Exit(1 if report.faults else 2 if report.unreadable else 0)


def _web_address(url: str) -> str:
    """The address without any user name or password, since the report is made to be passed on."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    raise typer.BadParameter("give an address such as https://cards.example", param_hint="--url")


def _show(report: "AuditReport") -> None:
    for fault in report.faults:
        print(one_line(f"FAULT in {fault.place} at record {fault.seq}: {fault.reason}"))
    for problem in report.unreadable:
        print(one_line(f"Can't read {problem.place}: {problem.reason}"))
    verdict = f"Faults: {len(report.faults):,}. Unreadable: {len(report.unreadable):,}."
    judged = f"Tables: {report.tables:,}. Games: {report.games:,}. Records: {report.records:,}."
    judged += f" Tournaments: {report.tournaments:,}." if report.tournaments else ""
    typer.secho(
        f"{'Sound.' if report.ok else verdict} {judged}", fg="green" if report.ok else "red", bold=True
    )
    for gap in report.gaps:
        typer.secho(one_line(gap), fg="yellow")
    print(f"Entries in the journal: {report.journal_entries:,}.")
    print(f"Games with no reveal: {report.games_without_reveals:,}. Withheld: {report.reveals_missed:,}.")


def _show_findings(report: "AuditReport", screening: "Screening", folder: Path | None) -> None:
    print(f"Findings: {report.findings:,}." + (" They are leads, not faults." if report.findings else ""))
    for finding in screening.findings[:_FINDINGS_SHOWN]:
        print(one_line(f"  {finding.kind}: {finding.summary}"))
    if report.findings > _FINDINGS_SHOWN:
        print(f"  And {report.findings - _FINDINGS_SHOWN:,} more. With --out, findings.csv has them all.")
    if folder:
        print(one_line(f"The report is {folder / 'report.html'}"))
