"""Reads a stranger's deck file. No parser's time can be bounded in advance, so a child process is asked."""

from msgspec import json

from engine.table.hosting import registry


def read(game: str, file: bytes) -> bytes:
    """Its cards, as JSON."""
    book = registry.offered(game).rule_book
    if book is None:
        raise ValueError(f"{game} takes no decks")
    return json.encode(book.read_deck(file))
