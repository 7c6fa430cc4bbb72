"""The 45 cards, each written as colour, suit and number: `WP5`."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from engine.messages import Malformed

HAND_SIZE = 5


class Colour(StrEnum):
    WHITE = "W"
    RED = "R"
    GREEN = "G"


PILOT, FACTION, RESOURCE = SUITS = "P", "F", "R"

DECK = tuple(f"{colour}{suit}{number}" for colour in Colour for suit in SUITS for number in range(1, 6))


class Key(NamedTuple):
    """A hand's standing in one colour. Keys compare field by field."""

    total: int
    pilots: int
    factions: int
    resources: int


def key(hand: Iterable[str], colour: Colour) -> Key:
    total, suits = 0, ""
    for card in hand:
        if card[0] == colour:
            total, suits = total + int(card[2]), suits + card[1]
    return Key(total, suits.count(PILOT), suits.count(FACTION), suits.count(RESOURCE))


def strength(hand: Iterable[str]) -> tuple[int, int, int]:
    totals = dict.fromkeys("WRG", 0)
    for card in hand:
        totals[card[0]] += int(card[2])
    return totals["W"], totals["R"], totals["G"]


def read_card(typed: str) -> str:
    card = "".join(typed.split()).upper()
    if card not in DECK:
        raise Malformed(
            "unknown_card",
            f"{typed!r} is no card. Write a colour (W, R, G), a suit (P, F, R) and 1 to 5, as in WP5.",
        )
    return card
