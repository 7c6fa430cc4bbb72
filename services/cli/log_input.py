"""Opens the log that a command was given."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO, NoReturn

from events.log.export_reader import Log, Unreadable, read_logs
from services.cli.terminal import give_up, progress_bar, warn_of_skipped_games

_WORTH_A_BAR = 10_000  # the fewest records for which a progress bar is shown


@contextmanager
def opened(path: str, description: str, *, bar: bool = True) -> Iterator[tuple[Log, Iterator[Log]]]:
    """Yields a file's first log, and any that follow it. The path `-` means standard input."""
    warn_of_skipped_games()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # its encoding may lack a letter of a player's name
    with ExitStack() as stack:
        logs = read_logs(_standard_input() if path == "-" else stack.enter_context(_file(path)))
        header, records = next(logs)
        if bar and (total := header.head.seq - header.start.seq) > _WORTH_A_BAR and sys.stderr.isatty():
            progress = stack.enter_context(progress_bar(redirect_stdout=False))
            records = iter(progress.track(records, total, description=description))
        yield (header, records), logs


def give_up_on(path: str, error: Unreadable) -> NoReturn:
    give_up(f"{'standard input' if path == '-' else path}: {error}")


def _standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise Unreadable("it is closed")
    return sys.stdin.buffer


def _file(path: str) -> BinaryIO:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise Unreadable(f"can't open it: {error.strerror}") from None
