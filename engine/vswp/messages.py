"""The moves and events of Viking Secret Wildcard Poker."""

from typing import Annotated, Literal

from msgspec import Meta

from engine.game import NOT_FREE_TEXT, Aside, Cards, Move, Preference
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

    to: Annotated[Word, NOT_FREE_TEXT]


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

    def in_words(self) -> str:
        return f"{poured(self.kind, self.garnishes)}, which counts from the next deal"


def poured(kind: DrinkKind, garnishes: int) -> str:
    trimmings = "1 garnish" if garnishes == 1 else f"{garnishes} garnishes"
    return {"whiskey": "whiskey", "froofy": f"a froofy drink with {trimmings}", "none": "no drink"}[kind]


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
    """A seat's drink, as it counts for one hand."""

    seat: int
    kind: DrinkKind
    garnishes: int


class HandBegan(Event, frozen=True):
    """A hand began. `order` is that of betting, from the seat that opens each round."""

    number: int
    """Counts the game's hands, from 1."""
    button: int
    """A seat."""
    direction: Direction
    """The way that betting goes, and the button after this hand. Seat numbers rise to the right."""
    order: tuple[int, ...]
    drinks: tuple[Glass, ...]
    """The drinks of the seats that have one, by rising seat."""


class PitDealt(Private, frozen=True):
    """A seat was dealt its two cards, which are listed as they came off the deck."""

    secret: Cards | None = None


class CommunityDealt(Event, frozen=True):
    """Community cards were dealt: one for the Knuckle, four for the Flaps or one for the Pants."""

    street: Street
    """Never `pit`."""
    cards: tuple[str, ...]


class ActionPassed(Event, frozen=True):
    """It is the turn of the seat `to` to bet."""

    to: int


class AntePaid(Event, frozen=True):
    """A seat put the ante into the pot, or all its chips if it had fewer."""

    seat: int
    amount: int


class Checked(Event, frozen=True):
    """A seat passed, by choice or by timing out with nothing to call."""

    seat: int


class BetMade(Event, frozen=True):
    """A round was opened. `base` is more than `amount` only when a short stack opens all in."""

    seat: int
    amount: int
    """Chips put into the pot."""
    base: int
    """The round's base bet, which multipliers multiply."""
    backended: bool
    """Whether the seat is now all in."""
    rubber_chicken: bool
    """Whether `amount` equals the base bet of the round before."""


class Called(Event, frozen=True):
    """A seat paid up to the round's price, or all that it had."""

    seat: int
    amount: int
    """Chips that this adds to the pot."""
    backended: bool
    """Whether the seat is now all in."""


class Multiplied(Event, frozen=True):
    """A seat raised the round's price."""

    seat: int
    to: str
    """The Bet Multiplier's name, such as `double_indemnity`."""
    amount: int
    """Chips that this adds to the pot."""
    backended: bool
    """Whether the seat is now all in."""


class Gargled(Event, frozen=True):
    """At Helmets Off: this seat's opponent gargled, which puts it all in."""

    seat: int
    amount: int
    """Chips that this adds to the pot."""


class Folded(Event, frozen=True):
    """A seat is out of the hand."""

    seat: int
    reason: Literal["chose", "misspoke", "timed_out", "left"]
    """`misspoke` is for a declaration that named no available multiplier."""


class ShownHand(Fact, frozen=True):
    """A hand at the showdown."""

    seat: int
    pit: tuple[str, ...]
    score: Score
    bears_the_ring: bool = False
    """Whether the One Ring is in its Pit, so that it loses to any hand without."""


class HandsShown(Event, frozen=True):
    """The showdown."""

    hands: tuple[ShownHand, ...]
    """The hands of the seats that haven't folded, by rising seat."""
    topsy_turvy: bool
    """Whether the Tuesday rule turned the drinks round."""
    on_the_ring: str | None = None
    """The deck's bottom card, if the One Ring is among the community cards or in a shown Pit."""


class ChipsReturned(Event, frozen=True):
    """Chips that no rival matched went back from the pot to their seat."""

    seat: int
    amount: int


class Share(Fact, frozen=True):
    """The chips that one winner takes from a pot."""

    seat: int
    amount: int


class PotWon(Event, frozen=True):
    """A pot of chips was given out. The main pot comes first, and then each side pot."""

    amount: int
    contenders: tuple[int, ...]
    """The seats that could win it, rising."""
    shares: tuple[Share, ...]
    """From the first winner after the button. Odd chips go one each to the first."""


class HandEnded(Event, frozen=True):
    """A hand ended. `out` are the seats that lost their last chip in it."""

    number: int
    out: tuple[int, ...]


class StayingForTheHand(Event, frozen=True):
    """The player left while all in."""

    seat: int


class ChipsForfeited(Event, frozen=True):
    """A leaver is out of the game, and their chips go to nobody."""

    seat: int
    amount: int


class EndAgreed(Event, frozen=True):
    """A seat agreed to end the game."""

    seat: int


class ObjectOffered(Event, frozen=True):
    """Between hands, a seat put up an object for the others to value in chips."""

    seat: int
    name: str


class ObjectVoted(Event, frozen=True):
    """A player voted on the object. A time-out is a no, with no value."""

    seat: int
    agree: bool
    value: int | None
    """In chips."""


class ObjectDeclined(Event, frozen=True):
    """The seat's object wasn't taken: fewer than half of the votes were for it, or its owner left."""

    seat: int
    name: str


class ObjectAgreed(Event, frozen=True):
    """The seat's object was taken, and is yet to be valued."""

    seat: int
    name: str
    average: int
    """Of the values in the votes, rounded down. It stands unless a Dealer rules otherwise."""


class ObjectValued(Event, frozen=True):
    """An object was accepted, for chips that are new to the game."""

    seat: int
    name: str
    chips: int


class GuardTaken(Event, frozen=True):
    """A seat stands at the wicket for the rest of the hand."""

    seat: int


class Bowled(Event, frozen=True):
    """A seat bowled, with the outcome of the lot just drawn."""

    seat: int
    guard: int | None
    """The seat at the wicket, if any."""
    delivery: Delivery


MOVES = (Check, Bet, Call, Multiply, Declare, Fold, AgreeToEnd, Drink, OfferObject, Vote, TakeGuard, Bowl)
EVENTS = (
    HandBegan, PitDealt, CommunityDealt, ActionPassed,
    AntePaid, Checked, BetMade, Called, Multiplied, Gargled, Folded,
    HandsShown, ChipsReturned, PotWon, HandEnded, StayingForTheHand, ChipsForfeited, EndAgreed,
    ObjectOffered, ObjectVoted, ObjectDeclined, ObjectAgreed, ObjectValued, GuardTaken, Bowled,
)  # fmt: skip
