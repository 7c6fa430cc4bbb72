"""`croupier replay`: tells a log in words, or shows one moment of it."""

import os
import sys
from collections import deque
from contextlib import ExitStack
from typing import Annotated

import typer
from msgspec import json

from services.cli.terminal import CommandError, printable_json


def replay(
    file: Annotated[str, typer.Argument(metavar="FILE", help="An exported log, or - for standard input.")],
    seat: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help="Only what this seat's player knew at the time. --at lists the seats."
        ),
    ] = None,
    at: Annotated[
        int | None, typer.Option(min=1, metavar="SEQ", help="Show the view after this record.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the view as JSON; without --at, the last one.")
    ] = False,
) -> None:
    """Tell a log's games in words, or show the view at one record, offline."""
    from events.log.export_reader import BadRecord, Unreadable
    from services.audit.replay import NotInLog
    from services.cli.log_input import give_up_on

    try:
        try:
            _print(file, at, seat, as_json)
        finally:
            sys.stdout.flush()  # so that an error is printed after the part of the story that was sound
    except Unreadable as error:
        give_up_on(file, error)
    except (BadRecord, NotInLog) as error:
        raise CommandError(str(error)) from None
    except BrokenPipeError:
        # A reader such as `head` has quit. Python would flush again as it exits, and print an error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print(file: str, at: int | None, seat: int | None, as_json: bool) -> None:
    from events.log import chain
    from events.log.export_reader import require_a_table
    from services.audit.replay import story, view
    from services.cli import log_input, story_output

    wants_story = at is None and not as_json
    # A progress bar would garble a story that goes to a terminal or a pager.
    bar = not wants_story or (sys.stdout.seekable() and not sys.stdout.isatty())
    with ExitStack() as after_the_bar, log_input.opened(file, "Replaying", bar=bar) as (log, _):
        header, records = require_a_table(log)
        checked = chain.checked(header, records)
        if wants_story:
            sys.stdout.writelines(story_output.story(story(header, checked, seat)))
        else:
            seen = view(header, checked, at or header.head.seq, seat)
            lines = [printable_json(json.encode(seen).decode()), "\n"] if as_json else story_output.view(seen)
            after_the_bar.callback(sys.stdout.writelines, lines)
            deque(checked, maxlen=0)  # check the rest, since a forged hash breaks only the next link
