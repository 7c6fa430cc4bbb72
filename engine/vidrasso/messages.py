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
    """A round began."""

    number: int
    """Counts the match's rounds, from 1."""
    dealer: int
    """A seat."""
    leader: int
    """The other seat, which leads the first trick."""


class StrawmenDealt(Event, frozen=True):
    """A player's five piles of strawmen were dealt. Even their owner may not see the face-down row."""

    seat: int
    face_up: tuple[str, ...]
    """The top cards of piles 0 to 4."""
    secret: Cards | None = None
    """The face-down cards of piles 0 to 4."""


class HandDealt(Private, frozen=True):
    """A seat was dealt eight cards, which are listed by suit and then from Ace to 9."""

    secret: Cards | None = None


class SuitChosen(Event, frozen=True):
    """The trump suit was named: by nobody, if it was drawn by lot."""

    seat: int | None
    suit: str
    """`c`, `d`, `h` or `s`."""


class RankChosen(Event, frozen=True):
    """The trump rank was named."""

    seat: int
    rank: int
    """1 for the Ace, up to 9."""


class CardSetAside(Private, frozen=True):
    """A seat put a card from its hand away until the round is scored."""

    secret: Card | None = None


class CardPlayed(Event, frozen=True):
    """A card was played, from a pile of strawmen or else from the hand."""

    seat: int
    card: str
    pile: int | None
    """0 to 4, or null from the hand."""


class TrickWon(Event, frozen=True):
    """The seat `winner` took a trick that the seat `leader` led."""

    winner: int
    leader: int
    cards: tuple[str, ...]
    """The card led, then the one that followed."""
    points: int
    """The sum of their ranks."""
    reason: Why
    """The rule that decided it."""


class StrawmanTurnedUp(Event, frozen=True):
    """After a trick, a face-down card that had been uncovered was turned up."""

    seat: int
    pile: int
    """0 to 4."""
    card: str


class Tally(Fact, frozen=True):
    """One player's round. `set_aside` is the card that they put away, whoever scores it."""

    seat: int
    set_aside: str
    from_tricks: int
    """The points in the tricks that they won."""
    from_set_aside: int
    """The points of their own card, or under the option `gift` of their opponent's."""
    score: int
    """Their total for the match, with this round."""


class RoundScored(Event, frozen=True):
    """The last trick of a round was played."""

    tallies: tuple[Tally, ...]
    """By rising seat."""


class MatchResigned(Event, frozen=True):
    """The seat left or was taken out of the match, and so loses it."""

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
