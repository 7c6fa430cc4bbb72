"""Values that a table both holds in its state and writes to its log."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from engine.messages import Fact, Level

VOIDED = "voided"
"""The reason in the result of a game that an operator called off."""


class Seat(Fact, frozen=True):
    """A taken seat. `since_seq` is the record that seated its player."""

    seat: int
    player: str
    name: str
    stack: int
    since_seq: int
    entropy: str = ""
    entropy_seq: int = 0
    timeouts: int = 0
    sitting_out: bool = False
    preferences: dict[str, dict[str, Any]] = {}
    bot: Level | None = None
    commitment: str = ""
    """The hash of the entropy that the seat will reveal, for the next deal to be locked."""
    next_entropy: str = ""
    """Entropy that was set while a deal was locked. It replaces `entropy` once that deal is made."""


def last_to_add_entropy(players: Iterable[Seat], seed_seq: int) -> Seat | None:
    """Who had the last word on a shuffle. None if the service had, with the seed of `seed_seq`."""
    fresh = (seat for seat in players if seat.entropy_seq > seed_seq)
    return max(fresh, key=lambda seat: seat.entropy_seq, default=None)


class Clock(Fact, frozen=True):
    """A running timer. `since` is when it started, or the end of the last outage that extended it."""

    since: int
    deadline: int | None


class Seed(Fact, frozen=True):
    seed: str


class OutgoingTransfer(Fact, frozen=True):
    """ISK on its way from this table to a wallet. `vacated` is true of a stack, false of a refund."""

    player: str
    amount: int
    vacated: bool
    sent_at: int


class Entrant(Struct, frozen=True):
    """How one player fared in a game."""

    seat: int
    player: str
    name: str
    paid: int
    won: int


class Result(Struct, frozen=True):
    """A finished game. It runs from `first_seq` to `last_seq`; `seed_seq` committed to its seed."""

    table: str
    game: str
    number: int
    winners: tuple[int, ...]
    reason: str
    escrow: int
    players: tuple[Entrant, ...]
    started_at: int
    ended_at: int
    seed_seq: int
    first_seq: int
    last_seq: int
