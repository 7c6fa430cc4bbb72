"""What the commands print. Text from a log or a server is escaped, so that it can't control the terminal."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn

import msgspec
import typer

if TYPE_CHECKING:
    from rich.progress import Progress

MAX_LINE_CHARS = 1000
COULD_NOT_RUN = 2
"""The exit status of a command that couldn't do its check, where 1 means that the check found a fault."""


class CommandError(Exception):
    """Why a command failed. It is printed as one line, and the exit status is 1."""


def entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"


def one_line(text: str) -> str:
    """Text with its line breaks, escapes and other invisible characters spelled out."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:MAX_LINE_CHARS])
    return shown + "..." if len(text) > MAX_LINE_CHARS else shown


def printable_json(text: str) -> str:
    """The same JSON, with JSON's own escapes for all unprintable characters except line breaks."""
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)


def print_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value)))


def print_table(rows: Sequence[Sequence[str | int]]) -> None:
    """Prints a heading and rows in plain columns, since Rich's would cut an id short to fit the terminal."""
    from rich.cells import cell_len

    cells = [[f"{cell:,}" if isinstance(cell, int) else one_line(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = []
        for cell, width, sample in zip(row, widths, rows[-1], strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if isinstance(sample, int) else cell + padding)
        print("  ".join(padded).rstrip())


def progress_bar(*, redirect_stdout: bool = True) -> "Progress":
    """A bar on standard error, which shows only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console, is_hidden = Console(stderr=True), not sys.stderr.isatty()
    return Progress(console=console, transient=True, redirect_stdout=redirect_stdout, disable=is_hidden)


def warn(text: str) -> None:
    print(f"croupier: {one_line(text)}", file=sys.stderr)


def give_up(why: str) -> NoReturn:
    warn(why)
    raise typer.Exit(COULD_NOT_RUN)


def warn_of_failures(verb: str, reasons_by_stream: Mapping[str, str]) -> None:
    for stream, why in sorted(reasons_by_stream.items()):
        warn(f"can't {verb} {stream}: {why}")


def warn_of_skipped_games() -> None:
    from engine.table.hosting import registry

    for why in registry.skipped():
        warn(why)
