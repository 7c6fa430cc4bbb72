"""Cards as data: what each is worth, its suit and its traits. No rule asks for a card by name."""

from collections.abc import Callable, Mapping
from enum import IntEnum, StrEnum
from typing import NamedTuple

from msgspec import Struct

from engine.messages import Malformed
from engine.names import name_key


class Role(IntEnum):
    RANK = 0
    MULTIPLIER = 1
    SPECIAL = 2
    """Worth a fixed value, but of no rank."""
    ACE = 3
    JOKER = 4


class Worth(NamedTuple):
    """All that scoring needs of a card besides its suit. Worths sort ranked cards first, lowest first."""

    role: Role
    value: int = 0


class Trait(StrEnum):
    WOMAN = "woman"
    ELDER_DRAGON = "elder_dragon"
    UNO_BLUE = "uno_blue"
    UNO_WILD = "uno_wild"
    CLUE = "clue"
    ONE_RING = "one_ring"


class DeckCard(Struct, frozen=True):
    code: str
    worth: Worth
    suit: str | None = None
    traits: frozenset[Trait] = frozenset()
    regular: bool = True
    """False for a card from an add-on deck."""


Deck = Mapping[str, DeckCard]

_WORTHS = {
    **{symbol: Worth(Role.RANK, rank) for rank, symbol in enumerate("23456789T", start=2)},
    **{symbol: Worth(Role.MULTIPLIER, times) for times, symbol in enumerate("JQK", start=2)},
    "A": Worth(Role.ACE),
}

REGULAR: Deck = {
    symbol + suit: DeckCard(symbol + suit, worth, suit, frozenset({Trait.WOMAN} if symbol == "Q" else ()))
    for suit in "cdhs"
    for symbol, worth in _WORTHS.items()
}
WITH_JOKERS: Deck = {**REGULAR, **{code: DeckCard(code, Worth(Role.JOKER)) for code in ("Xr", "Xb")}}


def regular_code(typed: str) -> str | None:
    code = "".join(typed.split()).replace("10", "T", 1).capitalize()
    return code if code in WITH_JOKERS else None


def card_reader(deck: Deck) -> Callable[[str], DeckCard]:
    """Returns a function that finds a card from typed text. An add-on card goes by its name."""
    codes = {name_key(code): code for code in reversed(list(deck))}  # of two alike, the first

    def read(typed: str) -> DeckCard:
        code = regular_code(typed) or codes.get(name_key(typed))
        if code is None or code not in deck:
            raise Malformed(
                "unknown_card", f"{typed!r} is no card. Write them as in Th, 4s and Ad; a Joker is Xr or Xb."
            )
        return deck[code]

    return read
