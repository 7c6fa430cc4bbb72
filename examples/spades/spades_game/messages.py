"""The moves and events of Spades. A team is 0 for seats 0 and 2, and 1 for seats 1 and 3."""

from typing import Annotated

from msgspec import Meta

from engine.game import Cards, Move, TypedCard
from engine.messages import Event, Fact, Private


class Bid(Move, frozen=True):
    """Say how many tricks you will take. 0 is nil."""

    tricks: Annotated[int, Meta(ge=0, le=13)]


class PlayCard(Move, frozen=True):
    """Play a card to the trick."""

    card: TypedCard


class HandDealt(Private, frozen=True):
    secret: Cards | None = None


class BiddingOpened(Event, frozen=True):
    round: int
    seat: int


class BidMade(Event, frozen=True):
    seat: int
    tricks: int


class CardPlayed(Event, frozen=True):
    seat: int
    card: str


class TrickTaken(Event, frozen=True):
    seat: int


class Tally(Fact, frozen=True):
    """One team's round, and its score and bags after it."""

    bid: int
    taken: int
    points: int
    score: int
    bags: int


class RoundScored(Event, frozen=True):
    tallies: tuple[Tally, ...]


class SeatAbandoned(Event, frozen=True):
    seat: int


EVENTS = (HandDealt, BiddingOpened, BidMade, CardPlayed, TrickTaken, RoundScored, SeatAbandoned)
