"""Writes the audit's folder. Each file is named `NAME.partial` until all are complete."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from services.features.integrity.findings.screening import Screening
from services.features.integrity.report import page, sheets
from services.features.integrity.totals import AuditReport


def prepare(folder: Path) -> None:
    """Raises `OSError` if the folder can't be written to, so that a long audit doesn't fail at its end."""
    folder.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=folder).close()


def write(
    folder: Path, url: str, scratch: sqlite3.Connection, report: AuditReport, screening: Screening
) -> None:
    contents: dict[str, Iterable[str]] = {
        "games.csv": sheets.queried(scratch, sheets.GAMES),
        "entrants.csv": sheets.queried(scratch, sheets.ENTRANTS),
        "moves.csv": sheets.queried(scratch, sheets.MOVES),
        "findings.csv": sheets.of_findings(scratch, screening.findings),
        "report.html": page.render(scratch, url, report, screening),
    }
    unfinished = {name: folder / f"{name}.partial" for name in contents}
    try:
        for name, pieces in contents.items():
            with unfinished[name].open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
        for name, path in unfinished.items():
            path.replace(folder / name)
    finally:
        for path in unfinished.values():
            path.unlink(missing_ok=True)
