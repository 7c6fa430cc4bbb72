"""The moves and events of Viking Secret Wildcard Poker."""

from typing import Annotated, Literal

from msgspec import Meta

from engine.game import Aside, Cards, Move, Preference
from engine.messages import MAX_INTEGER, Event, Fact, Private
from engine.vswp.scoring import Score
from engine.vswp.weather import Direction

DrinkKind = Literal["whiskey", "froofy", "none"]
Street = Literal["pit", "knuckle", "flaps", "pants"]
Delivery = Literal["wicket", "miss", "deflected", "leg_before_wicket"]
Word = Annotated[str, Meta(max_length=200)]


class Check(Move, frozen=True):
    """Pass, while nobody has bet."""


class Bet(Move, frozen=True):
    """Set the round's base bet."""

    amount: Annotated[int, Meta(ge=1, le=MAX_INTEGER)]


class Call(Move, frozen=True):
    """Pay the base bet times the current multiplier, or all that you have."""


class Multiply(Move, frozen=True):
    """Raise the price to a Bet Multiplier that may follow the current one."""

    to: Word


class Declare(Move, frozen=True):
    """Call a Bet Multiplier aloud. Anything but an available one folds you."""

    LISTED = False

    word: Word | None = None
    gesture: Word | None = None


class Fold(Move, frozen=True):
    """Give up this hand."""


class AgreeToEnd(Aside, frozen=True):
    """Agree to end the game. Once every remaining player has, it ends with the hand."""


class Drink(Preference, frozen=True):
    """Say what you are drinking. It counts from the next deal."""

    kind: DrinkKind
    garnishes: Annotated[int, Meta(ge=0, le=1000)] = 0
    name: Annotated[str, Meta(max_length=64, description="What is in the glass, for the Dealer")] | None = (
        None
    )


class OfferObject(Aside, frozen=True):
    """Between hands: put up something from outside the game, for the others to value in chips."""

    name: Word


class Vote(Move, frozen=True):
    """Whether to take the object on offer as a stake, and what you think that it is worth."""

    agree: bool
    value: Annotated[int, Meta(ge=0, le=MAX_INTEGER)]


class TakeGuard(Aside, frozen=True):
    """Stand at the wicket against anyone who bowls later in this hand."""


class Bowl(Aside, frozen=True):
    """Bowl at the wicket: once a hand, while the Knave of Clubs is among the community cards."""


class Glass(Fact, frozen=True):
    seat: int
    kind: DrinkKind
    garnishes: int


class HandBegan(Event, frozen=True):
    """A hand began. `order` is that of betting, from the seat that opens each round."""

    number: int
    button: int
    direction: Direction
    order: tuple[int, ...]
    drinks: tuple[Glass, ...]


class PitDealt(Private, frozen=True):
    secret: Cards | None = None


class CommunityDealt(Event, frozen=True):
    street: Street
    cards: tuple[str, ...]


class ActionPassed(Event, frozen=True):
    to: int


class AntePaid(Event, frozen=True):
    seat: int
    amount: int


class Checked(Event, frozen=True):
    seat: int


class BetMade(Event, frozen=True):
    """A round was opened. `base` is more than `amount` only when a short stack opens all in."""

    seat: int
    amount: int
    base: int
    backended: bool
    rubber_chicken: bool


class Called(Event, frozen=True):
    seat: int
    amount: int
    backended: bool


class Multiplied(Event, frozen=True):
    seat: int
    to: str
    amount: int
    backended: bool


class Gargled(Event, frozen=True):
    """At Helmets Off: this seat's opponent gargled, which puts it all in."""

    seat: int
    amount: int


class Folded(Event, frozen=True):
    seat: int
    reason: Literal["chose", "misspoke", "timed_out", "left"]


class ShownHand(Fact, frozen=True):
    seat: int
    pit: tuple[str, ...]
    score: Score
    bears_the_ring: bool = False


class HandsShown(Event, frozen=True):
    """The showdown.

    `topsy_turvy` is whether the Tuesday rule turned the drinks round. `on_the_ring` is a card.
    """

    hands: tuple[ShownHand, ...]
    topsy_turvy: bool
    on_the_ring: str | None = None


class ChipsReturned(Event, frozen=True):
    seat: int
    amount: int


class Share(Fact, frozen=True):
    seat: int
    amount: int


class PotWon(Event, frozen=True):
    amount: int
    contenders: tuple[int, ...]
    shares: tuple[Share, ...]


class HandEnded(Event, frozen=True):
    """A hand ended. `out` are the players who lost their last chip in it."""

    number: int
    out: tuple[int, ...]


class StayingForTheHand(Event, frozen=True):
    """The player left while all in."""

    seat: int


class ChipsForfeited(Event, frozen=True):
    seat: int
    amount: int


class EndAgreed(Event, frozen=True):
    seat: int


class ObjectOffered(Event, frozen=True):
    seat: int
    name: str


class ObjectVoted(Event, frozen=True):
    """A player voted on the object. A time-out is a no, with no value."""

    seat: int
    agree: bool
    value: int | None


class ObjectDeclined(Event, frozen=True):
    seat: int
    name: str


class ObjectAgreed(Event, frozen=True):
    seat: int
    name: str
    average: int


class ObjectValued(Event, frozen=True):
    """An object was accepted, for chips that are new to the game."""

    seat: int
    name: str
    chips: int


class GuardTaken(Event, frozen=True):
    seat: int


class Bowled(Event, frozen=True):
    seat: int
    guard: int | None
    delivery: Delivery


MOVES = (Check, Bet, Call, Multiply, Declare, Fold, AgreeToEnd, Drink, OfferObject, Vote, TakeGuard, Bowl)
EVENTS = (
    HandBegan, PitDealt, CommunityDealt, ActionPassed,
    AntePaid, Checked, BetMade, Called, Multiplied, Gargled, Folded,
    HandsShown, ChipsReturned, PotWon, HandEnded, StayingForTheHand, ChipsForfeited, EndAgreed,
    ObjectOffered, ObjectVoted, ObjectDeclined, ObjectAgreed, ObjectValued, GuardTaken, Bowled,
)  # fmt: skip
