"""The 36 cards, each written as rank and suit: `Ah`, `7d`. The Ace is rank 1, and the strongest."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from engine.game import NOT_FREE_TEXT
from engine.messages import Malformed

SUITS = {"c": "clubs", "d": "diamonds", "h": "hearts", "s": "spades"}
RANKS = range(1, 10)
_FACES = "A23456789"

DECK = tuple(face + suit for suit in SUITS for face in _FACES)
_PLACES = {card: place for place, card in enumerate(DECK)}

Rank = Annotated[int, Meta(ge=RANKS[0], le=RANKS[-1], description="1 for the Ace, up to 9")]
TypedSuit = Annotated[str, Meta(max_length=64, description="c, d, h or s"), NOT_FREE_TEXT]


# Dictionary look-ups, because these are called for every playable card on every move.
rank = {card: _FACES.index(card[0]) + 1 for card in DECK}.__getitem__
suit = {card: card[1] for card in DECK}.__getitem__


def points(cards: Iterable[str]) -> int:
    return sum(map(rank, cards))


def in_order(cards: Iterable[str]) -> tuple[str, ...]:
    """By suit, and then from Ace to 9."""
    return tuple(sorted(cards, key=_PLACES.__getitem__))


def read_card(typed: str) -> str:
    card = "".join(typed.split()).capitalize()
    if card not in _PLACES:
        raise Malformed(
            "unknown_card", f"{typed!r} is no card. Write A or 2 to 9, then a suit (c, d, h, s), as in 7d."
        )
    return card


def read_suit(typed: str) -> str:
    letter = typed.strip().lower()
    if letter not in SUITS:
        raise Malformed("unknown_suit", f"{typed!r} is no suit. Write c, d, h or s.")
    return letter
