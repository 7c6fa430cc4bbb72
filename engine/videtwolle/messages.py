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
    secret: Cards | None = None


class CardDrawn(Private, frozen=True):
    secret: Card | None = None


class CardDiscarded(Private, frozen=True):
    secret: Card | None = None


class PlayerReadied(Event, frozen=True):
    seat: int


class TurnPassed(Event, frozen=True):
    to: int


class ShownHand(Fact, frozen=True):
    seat: int
    cards: tuple[str, ...]
    strength: tuple[int, int, int]


class HandsCompared(Event, frozen=True):
    hands: tuple[ShownHand, ...]
    outcome: Outcome


MOVES = (Build, Discard, Ready)
EVENTS = (HandDealt, CardDrawn, CardDiscarded, PlayerReadied, TurnPassed, HandsCompared)
