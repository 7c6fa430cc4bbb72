"""The contract between a table and a game.

The table keeps seats, clocks, stacks and Escrow. A game deals cards, says who is to act, asks for ISK
and ends with winners or none, and perhaps with places, scores and shares.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Generic, Protocol, TypeVar

from msgspec import Meta, Struct

from engine.ending import BySeat, Teams
from engine.messages import Command, Event, Fact, Malformed
from engine.story import Line, Who, plainly, spelled_out

Options = TypeVar("Options", bound="GameOptions")
Item = TypeVar("Item")
State = TypeVar("State")
State_co = TypeVar("State_co", covariant=True)

TypedCard = Annotated[str, Meta(max_length=64)]
"""A card as someone typed it, before the game has read it."""


class GameOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """What a table's creator may choose. Every field has a default, bounds and a description."""


class Move(Command, frozen=True):
    """A command that answers a seat's open decision. Its arguments stay secret until the game is over."""

    LISTED: ClassVar[bool] = True
    """False for a type of move that `legal` never offers, though the rules may accept it."""


class Aside(Move, frozen=True):
    """A move that answers no decision. It is never listed, leaves the clock alone and has a budget."""

    LISTED: ClassVar[bool] = False


class Preference(Aside, frozen=True):
    """A public, standing choice. The table keeps each seat's latest, so it may be sent between games too."""

    def in_words(self) -> str:
        """What was chosen, to follow "Ann now has"."""
        return f"a {self.TYPE.replace('_', ' ')}: {spelled_out(self.arguments())}"


Chosen = TypeVar("Chosen", bound=Preference)


class Card(Fact, frozen=True):
    """One card, by its game's code for it."""

    card: str


class Cards(Fact, frozen=True):
    """Cards in order, by their game's codes for them."""

    cards: tuple[str, ...]


class DeckShuffled(Event, frozen=True):
    """Cards were shuffled, by the game's key and this `counter`. The top card comes first."""

    counter: int
    size: int
    secret: Cards | None = None


class Query(Fact, frozen=True):
    """A question for the Dealer about a seat. The answer is from 0 to `most`; with 1, that is no or yes."""

    topic: str
    """What kind of question it is, as its game names it."""
    seat: int
    text: str
    default: int
    most: int


class Play(Protocol[State_co]):
    """A decision in the making: all that a game's rules may know and do."""

    @property
    def state(self) -> State_co:
        """The game's state, with every event emitted so far folded in."""

    @property
    def now(self) -> int: ...

    def emit(self, event: Event) -> None: ...

    def stack(self, seat: int) -> int: ...

    def preference(self, seat: int, kind: type[Chosen]) -> Chosen | None: ...

    def charge(self, seat: int, amount: int) -> None:
        """Moves ISK from a stack into Escrow, or refuses the move."""

    def shuffle(self, cards: Iterable[str]) -> tuple[str, ...]:
        """A fair shuffle. It emits `DeckShuffled`, which is passed on to the game's `evolve`."""

    def draw_lot(self, among: int) -> int:
        """A public, fair choice of one of 0 to `among` - 1, from the game's seed."""

    def ask_dealer(self, query: Query) -> None:
        """Puts a question to the Dealer.

        The answer goes to `RuleBook.ruled`: at once if there is no Dealer. The next deal waits for it.
        """

    def play_on_for(self, seat: int) -> None:
        """In `leave`: keeps the seat in the game. Whenever it is to act, the table calls `time_out`."""

    def end(
        self,
        winners: Sequence[int],
        reason: str,
        places: BySeat | None = None,
        scores: BySeat | None = None,
        shares: BySeat | None = None,
    ) -> None:
        """Ends the game. Winners share the Escrow, odd ISK to the first named; with none it rolls over.

        `places` gives every seat a place from 1, equal for a tie and within a team. `scores` are only shown.
        `shares` are weights in the Escrow, in place of the winners' equal ones, and any seat may have one.
        """


class Dice(Protocol):
    """A bot's own randomness, which has no part in the deal. Python's `random.Random` will do."""

    def random(self) -> float: ...

    def choice(self, options: Sequence[Item]) -> Item: ...

    def sample(self, options: Sequence[Item], count: int, /) -> list[Item]: ...


class Sight(Struct, frozen=True):
    """All that a bot is given. Every part of it comes from its own seat's view."""

    seat: int
    hand: Sequence[str]
    legal: Sequence[Move]
    state: Any
    """The game's `public_state`."""
    options: Any
    escrow: int
    stack: int
    people: frozenset[int]
    """The seats at which a person was dealt in, and hasn't left."""
    exhibition: bool


Bot = Callable[[Sight, Dice], Move]


def equal_shares(amount: int, winners: Sequence[int]) -> dict[int, int]:
    """Each winner's share. What is left over goes one each to the first winners."""
    return {seat: (amount + len(winners) - 1 - place) // len(winners) for place, seat in enumerate(winners)}


def require_distinct(cards: Iterable[str]) -> None:
    """Refuses a card that is given twice, as a judge should."""
    for card, count in Counter(cards).items():
        if count > 1:
            raise Malformed("duplicate_card", f"{card} is given {count} times, and the deck has one.")


@dataclass(frozen=True, kw_only=True)
class Judge:
    """A rules calculator that needs no table."""

    question: type[Struct]
    answer: type[Struct]
    ask: Callable[[Any], Struct]


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """A game as numbers, for machine learning. It is made from a `Sight`, so it can betray no secret."""

    observe: Callable[[Sight], Mapping[str, Sequence[float]]]
    """Named features, from 0 to 1. Their names, order and sizes never change."""
    actions: Sequence[Hashable]
    """Every action that a seat may ever have. Its place here is its number."""
    choices: Callable[[Sight], Mapping[Any, Move]] = lambda sight: {move: move for move in sight.legal}
    """The move for each action that is open. By default, the actions are the moves themselves."""


@dataclass(frozen=True, kw_only=True)
class RuleBook:
    """A game's part in house rules: players may change its options between games, and name a Dealer."""

    ruled: Callable[[Play[Any], Query, int], None]
    review: Callable[[int, Preference], Query | None]
    """What to ask the Dealer about a seat's preference, with the preference's type as the topic."""
    amend: Callable[[Any, int], Preference]
    """The preference after a ruling other than the default."""
    card: type[Struct]
    read_deck: Callable[[bytes], Sequence[Struct]]
    """A player's own deck file, as the `card`s that the options take."""
    additive: frozenset[str] = frozenset()
    """Options that are lists of decks. Proposals add to these and drop from them, so two needn't clash."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Game(Generic[Options, State]):
    """One version of one game's rules. Once a game has been played under a version, it never changes."""

    id: str
    name: str
    version: int = 1
    seats: range
    default_seats: int = 0
    """By default, the fewest."""
    teams: Callable[[Options, tuple[int, ...]], Sequence[Sequence[int]]] | None = None
    """Which of the seats dealt in play together. Without it, or if it gives none, each plays alone."""

    options: type[Options] = GameOptions  # type: ignore[assignment]
    moves: tuple[type[Move], ...]
    events: tuple[type[Event], ...]
    public_state: type[Struct]
    judge: Judge | None = None

    entry_fee: Callable[[Options], int] = lambda options: 0
    """ISK that the table takes from each player dealt in."""
    stake_option: str | None = None
    """The option that sets that. Without it, quick pairing offers one stake."""
    max_cost: Callable[[Options], int] | None = None
    """The most ISK that one player can pay in a game, entry included, if moves cost ISK too."""
    short_options: Mapping[str, Any] = field(default_factory=dict)
    """What makes a game last minutes. Tournaments and quick pairing begin from these."""
    deck: Callable[[Options], Sequence[str]] = lambda options: ()
    begin: Callable[[Options, tuple[int, ...], int], State]
    """The state before any card is dealt, from the options, the seats dealt in and the lead seat."""

    # Deciding: these hold all the judgement, and raise Refusal to refuse.
    deal: Callable[[Play[State]], None]
    """Called at the start, and again `pause_ms` after play stops with nobody to act."""
    decide: Callable[[Play[State], int, Move], None]
    time_out: Callable[[Play[State], int], None]
    """Makes a default move that costs nothing extra."""
    leave: Callable[[Play[State], int], None]
    """May come at any moment of the game. The seat is never to act again, unless by `play_on_for`."""

    # Recording and reading: these also work on a log whose secrets are partly missing.
    evolve: Callable[[State, Event], State]
    to_act: Callable[[State], Sequence[int]]
    legal: Callable[[State, int, int], Sequence[Move]]
    """The moves open to a seat that has the given stack."""
    view: Callable[[State], Struct]
    hand: Callable[[State, int], Sequence[str]] = lambda state, seat: ()
    insight: Callable[[State, int], Struct | None] = lambda state, seat: None
    """What a seat could work out from its own cards, to spare its client the rules."""
    cards: Callable[[State], Iterable[str]] = lambda state: ()
    """Every card, wherever it lies. Once dealt, these are always exactly the deck."""
    tell: Callable[[State, Event, Who], Sequence[Line]] = plainly
    """One of the game's events in words, given the state before it. It takes secrets from the event alone."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Words for the reasons that it ends with, where their names won't do."""

    rule_book: RuleBook | None = None

    strong_bot: Bot | None = None
    """Without one, the game has only `random` bots."""
    courtesy: Callable[[Sight], Aside | None] = lambda sight: None
    """What a bot of any level says before it moves, such as agreeing to stop when the people want to."""

    encoding: Encoding | None = None
    """Without one, an observation is the seat's hand, and an action is a place in its legal moves."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "default_seats", self.default_seats or self.seats[0])

    @property
    def paired_seats(self) -> int:
        """The size of a table that quick pairing makes, and by default a tournament."""
        return self.default_seats if self.teams else self.seats[0]

    def teams_of(self, options: Options, seats: Iterable[int]) -> Teams:
        teams = self.teams(options, tuple(seats)) if self.teams else ()
        return tuple(tuple(map(int, team)) for team in teams)


AnyGame = Game[Any, Any]
