"""Reads an uploaded deck file. Parsing may take any time, so it runs in a child process."""

from msgspec import json

from engine.table.hosting import registry


def read(game: str, file: bytes) -> bytes:
    """Returns the deck's cards, as JSON."""
    book = registry.offered(game).rule_book
    if book is None:
        raise ValueError(f"{game} takes no decks")
    return json.encode(book.read_deck(file))
