"""Vidrasso's options, moves and events."""

from typing import Annotated, Literal

from msgspec import Meta

from engine.game import Card, Cards, GameOptions, Move, TypedCard
from engine.messages import MAX_ISK, Event, Fact, Private
from engine.vidrasso.cards import Rank, TypedSuit
from engine.vidrasso.tricks import Why


class Options(GameOptions, frozen=True):
    stake: Annotated[
        int, Meta(ge=0, le=MAX_ISK, title="Stake", description="ISK from each player, for the match's winner")
    ] = 100
    target: Annotated[
        int, Meta(ge=1, le=10_000, title="Target", description="Points that end the match; a round has 180")
    ] = 300
    set_aside: Annotated[
        Literal["own", "gift"],
        Meta(title="Set-aside card", description="own: you score yours. gift: your opponent scores it"),
    ] = "own"
    trump_choice: Annotated[
        Literal["fixed", "trailer", "random"],
        Meta(
            title="Choice of trumps",
            description="fixed: the non-dealer picks the suit and the dealer the rank. "
            "trailer: the player behind picks either, and the other what is left. "
            "random: the suit is drawn by lot and the dealer picks the rank",
        ),
    ] = "fixed"


class ChooseSuit(Move, frozen=True):
    """Name the trump suit."""

    suit: TypedSuit


class ChooseRank(Move, frozen=True):
    """Name the trump rank."""

    rank: Rank


class SetAside(Move, frozen=True):
    """Put a card from your hand away until the round is scored."""

    card: TypedCard


class Play(Move, frozen=True):
    """Lead or follow, from your hand or your face-up strawmen."""

    card: TypedCard


class RoundBegan(Event, frozen=True):
    number: int
    dealer: int
    leader: int


class StrawmenDealt(Event, frozen=True):
    """A player's piles of strawmen were dealt.

    Not `Private`: the secret is the face-down row, which even its owner may not see.
    """

    seat: int
    face_up: tuple[str, ...]
    secret: Cards | None = None


class HandDealt(Private, frozen=True):
    secret: Cards | None = None


class SuitChosen(Event, frozen=True):
    """The trump suit was named: by nobody, if it was drawn by lot."""

    seat: int | None
    suit: str


class RankChosen(Event, frozen=True):
    seat: int
    rank: int


class CardSetAside(Private, frozen=True):
    secret: Card | None = None


class CardPlayed(Event, frozen=True):
    """A card was played, from a pile of strawmen or else from the hand."""

    seat: int
    card: str
    pile: int | None


class TrickWon(Event, frozen=True):
    winner: int
    leader: int
    cards: tuple[str, ...]
    points: int
    reason: Why


class StrawmanTurnedUp(Event, frozen=True):
    seat: int
    pile: int
    card: str


class Tally(Fact, frozen=True):
    """One player's round. `set_aside` is the card that they put away, whoever scores it."""

    seat: int
    set_aside: str
    from_tricks: int
    from_set_aside: int
    score: int


class RoundScored(Event, frozen=True):
    tallies: tuple[Tally, ...]


class MatchResigned(Event, frozen=True):
    seat: int


MOVES = (ChooseSuit, ChooseRank, SetAside, Play)
EVENTS = (
    RoundBegan,
    StrawmenDealt,
    HandDealt,
    SuitChosen,
    RankChosen,
    CardSetAside,
    CardPlayed,
    TrickWon,
    StrawmanTurnedUp,
    RoundScored,
    MatchResigned,
)
