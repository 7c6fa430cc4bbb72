"""Messages that tell a person what went wrong, in text that can't steer their terminal."""

import sys

MAX_LINE_CHARS = 1000


class CommandError(Exception):
    """Why a command failed. It is printed as one line, and the exit status is 1."""


def one_line(text: str) -> str:
    """Text with its line breaks, escapes and other invisible characters spelled out."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:MAX_LINE_CHARS])
    return shown + "..." if len(text) > MAX_LINE_CHARS else shown


def warn_of_skipped_games() -> None:
    from engine.table.hosting import registry

    for why in registry.skipped():
        print(f"croupier: {one_line(why)}", file=sys.stderr)
