"""Opens the log that a command was given."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO, NoReturn

import typer
from rich.console import Console
from rich.progress import Progress

from events.log.export_reader import Log, Unreadable, read_logs, require_a_table
from services.cli.terminal import one_line, warn_of_skipped_games

UNREADABLE = 2
_WORTH_A_BAR = 10_000  # records


@contextmanager
def opened(path: str, description: str, *, bar: bool = True) -> Iterator[Log]:
    """A file, or `-` for standard input. One that can't be read ends the command with a line and status 2."""
    try:
        with reading(path, description, bar=bar) as (log, _):
            yield require_a_table(log)
    except Unreadable as error:
        give_up(path, error)


def give_up(path: str, error: Unreadable) -> NoReturn:
    print(
        f"croupier: {one_line('standard input' if path == '-' else path)}: {one_line(str(error))}",
        file=sys.stderr,
    )
    raise typer.Exit(UNREADABLE)


@contextmanager
def reading(path: str, description: str, *, bar: bool = True) -> Iterator[tuple[Log, Iterator[Log]]]:
    """A file's first log, and any that follow it. One that can't be read raises `Unreadable`."""
    warn_of_skipped_games()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a log's names may be beyond its encoding
    with ExitStack() as stack:
        logs = read_logs(_standard_input() if path == "-" else stack.enter_context(_file(path)))
        header, records = next(logs)
        first = header.previous.seq if header.previous else 0
        if bar and header.head.seq - first > _WORTH_A_BAR and sys.stderr.isatty():
            progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            tracked = stack.enter_context(progress).track(
                records, header.head.seq - first, description=description
            )
            records = iter(tracked)
        yield (header, records), logs


def _standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise Unreadable("it is closed")
    return sys.stdin.buffer


def _file(path: str) -> BinaryIO:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise Unreadable(f"can't open it: {error.strerror}") from None
