"""Writes a simulation's commits as a log."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from engine.messages import MAX_INTEGER, Decision
from engine.table import Table
from events.log import export_format
from events.log.record import GENESIS
from services.cli.terminal import CommandError
from services.platform.commit.tables import TABLES
from services.simulation.session import OnCommit


@contextmanager
def writing(path: Path) -> Iterator[OnCommit]:
    """Opens a log file, and yields a function that adds a commit to it.

    Every secret is open. If a bot fails, the log shows the play up to that moment.
    """
    head, table_id = GENESIS, ""

    def write(before: Table | None, decision: Decision[Table]) -> None:
        nonlocal head, table_id
        if before is None:
            path.open("ab").close()  # an unwritable path should fail now, not after the last game
        commit = TABLES.seal(before, head, decision)
        records.write(export_format.record_lines(stored.shown_to(None, MAX_INTEGER) for stored in commit))
        head, table_id = commit[-1].public.head, decision.state.id

    try:
        # The header names the last record, so the records go to a temporary file until that is known.
        with TemporaryFile() as records:
            try:
                yield write
            finally:
                if table_id:
                    records.seek(0)
                    with path.open("wb") as log:
                        log.write(export_format.header_line(table_id, head))
                        shutil.copyfileobj(records, log)
    except OSError as error:
        raise CommandError(f"can't write {path}: {error.strerror}") from None
