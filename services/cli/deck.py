"""`croupier deck`: checks a home-made deck."""

from pathlib import Path
from typing import Annotated

import typer

from services.cli.terminal import CommandError, print_json, warn_of_skipped_games

_MOST_BYTES_READ = 1 << 20


def deck(
    game: Annotated[str, typer.Argument(metavar="GAME", help="The game that the deck is for.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A home-made deck, in TOML or JSON.")],
) -> None:
    """Check a deck file, and print its cards as a table's options take them."""
    from engine.messages import Refusal
    from engine.table.hosting.registry import offered

    warn_of_skipped_games()
    try:
        book = offered(game).rule_book
        if book is None:
            raise CommandError(f"{game} takes no other decks")
        with file.open("rb") as source:
            cards = book.read_deck(source.read(_MOST_BYTES_READ))
    except OSError as error:
        raise CommandError(f"can't read {file}: {error.strerror}") from None
    except Refusal as refusal:
        raise CommandError(refusal.detail) from None
    print_json(cards)
