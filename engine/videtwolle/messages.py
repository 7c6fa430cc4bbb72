"""Videtwolle's options, moves and events."""

from typing import Annotated

from msgspec import Meta

from engine.game import Card, Cards, GameOptions, Move, TypedCard
from engine.messages import MAX_ISK, Event, Fact, Private
from engine.videtwolle.showdown import Outcome


class Options(GameOptions, frozen=True):
    build_cost: Annotated[
        int,
        Meta(ge=1, le=MAX_ISK, title="Build Cost", description="ISK to be dealt in, and for each build"),
    ] = 10
    build_cap: Annotated[
        int, Meta(ge=0, le=100, title="Build Cap", description="The most builds for one player in a game")
    ] = 10


class Build(Move, frozen=True):
    """Pay the Build Cost and draw a sixth card."""


class Discard(Move, frozen=True):
    """Go back to five cards."""

    card: TypedCard


class Ready(Move, frozen=True):
    """Keep this hand. Also legal out of turn."""


class HandDealt(Private, frozen=True):
    """A seat was dealt five cards, which are listed as they came off the deck."""

    secret: Cards | None = None


class CardDrawn(Private, frozen=True):
    """A seat built, and took the top card of the stock."""

    secret: Card | None = None


class CardDiscarded(Private, frozen=True):
    """A seat went back to five cards. If it timed out or left, the card is the one just drawn."""

    secret: Card | None = None


class PlayerReadied(Event, frozen=True):
    """A seat keeps its hand: by choice, at the Build Cap, or because it timed out or left."""

    seat: int


class TurnPassed(Event, frozen=True):
    """It is the turn of the seat `to`."""

    to: int


class ShownHand(Fact, frozen=True):
    """A hand at the showdown."""

    seat: int
    cards: tuple[str, ...]
    """In the order in which the seat got them."""
    strength: tuple[int, int, int]
    """The sums of its white, red and green cards."""


class HandsCompared(Event, frozen=True):
    """The showdown, once every seat is Ready."""

    hands: tuple[ShownHand, ...]
    """The hands of everyone dealt in, by rising seat."""
    outcome: Outcome


MOVES = (Build, Discard, Ready)
EVENTS = (HandDealt, CardDrawn, CardDiscarded, PlayerReadied, TurnPassed, HandsCompared)
