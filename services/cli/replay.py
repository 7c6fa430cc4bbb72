"""`croupier replay`: tells a log in words, or shows one moment of it."""

import os
import sys
from collections import deque
from contextlib import ExitStack
from typing import Annotated

import typer

from services.cli.terminal import CommandError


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
    from events.log.export_reader import BadRecord
    from services.audit.replay import NotInLog

    try:
        try:
            if at is None and not as_json:
                _tell(file, seat)
            else:
                _show(file, at, seat, as_json)
        finally:
            sys.stdout.flush()  # so that a complaint comes after the good prefix
    except (BadRecord, NotInLog) as error:
        raise CommandError(str(error)) from None
    except BrokenPipeError:
        # The reader has seen enough. Python would flush again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _tell(file: str, seat: int | None) -> None:
    from events.log import chain
    from services.audit.replay import story
    from services.cli import log_input, story_output

    # A bar would garble the story on a terminal or in a pager.
    into_a_file = sys.stdout.seekable() and not sys.stdout.isatty()
    with log_input.opened(file, "Replaying", bar=into_a_file) as (header, records):
        sys.stdout.writelines(story_output.story(story(header, chain.checked(header, records), seat)))


def _show(file: str, at: int | None, seat: int | None, as_json: bool) -> None:
    from events.log import chain
    from services.audit.replay import view
    from services.cli import log_input, story_output

    with ExitStack() as after_the_bar, log_input.opened(file, "Replaying") as (header, records):
        sound = chain.checked(header, records)
        seen = view(header, sound, at or header.head.seq, seat)
        after_the_bar.callback(
            sys.stdout.writelines, [story_output.as_json(seen)] if as_json else story_output.view(seen)
        )
        deque(sound, maxlen=0)  # an edit whose own hash was recomputed shows only further on
