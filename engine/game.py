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

NOT_FREE_TEXT = Meta(extra={"free_text": False})
"""Marks a move's string that the rules refuse unless the game knows it. A silenced player may send it."""

TypedCard = Annotated[str, Meta(max_length=64), NOT_FREE_TEXT]
"""A card's code as a player typed it, before the game has validated it."""


class GameOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """What a table's creator may choose. Every field has a default, bounds and a description."""


class Move(Command, frozen=True):
    """A command that a player sends on their turn. Its arguments stay secret until the game is over."""

    LISTED: ClassVar[bool] = True
    """False for a type of move that `legal` never offers, though the rules may accept it."""


class Aside(Move, frozen=True):
    """A move that can be sent at any time and doesn't use a turn, such as agreeing to end the game.

    `legal` never lists it, it doesn't affect the clocks, and a player may send only so many between deals.
    """

    LISTED: ClassVar[bool] = False


class Preference(Aside, frozen=True):
    """A public choice that lasts until the player changes it, such as their drink.

    The table stores each seat's latest, so it may be sent between games too.
    """

    def in_words(self) -> str:
        """The choice in words, to complete the sentence "Ann now has ..."."""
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
    """What a game's rules can read and do while they handle one command. The table implements it."""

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
        """Puts a question to the table's human Dealer.

        The answer is passed to `RuleBook.ruled`, and the next deal waits for it. If the table has no Dealer,
        the default answer is passed at once.
        """

    def play_on_for(self, seat: int) -> None:
        """Keeps a seat in the game after its player has left. Call it from `leave`.

        Whenever that seat is to act, the table calls the game's `time_out` to move for it.
        """

    def end(
        self,
        winners: Sequence[int],
        reason: str,
        places: BySeat | None = None,
        scores: BySeat | None = None,
        shares: BySeat | None = None,
    ) -> None:
        """Ends the game. The winners share the Escrow equally, and with no winners it rolls over.

        ISK that doesn't divide evenly goes to the first winners named. `places` gives every seat a place from
        1, equal for a tie and within a team. `scores` are only for display. `shares` divides the Escrow by
        these weights instead of equally, and may include seats that didn't win.
        """


class Dice(Protocol):
    """A bot's own randomness, which has no part in the deal. Python's `random.Random` will do."""

    def random(self) -> float: ...

    def choice(self, options: Sequence[Item]) -> Item: ...

    def sample(self, options: Sequence[Item], count: int, /) -> list[Item]: ...


class Sight(Struct, frozen=True):
    """What a bot knows when it chooses a move. It is built from the view of the bot's own seat."""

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
    """Divides the amount equally among the winners. The remainder goes to the first, 1 to each."""
    return {seat: (amount + len(winners) - 1 - place) // len(winners) for place, seat in enumerate(winners)}


def require_distinct(cards: Iterable[str]) -> None:
    """Raises `Malformed` if any card appears twice. It is for validating a question to a `Judge`."""
    for card, count in Counter(cards).items():
        if count > 1:
            raise Malformed("duplicate_card", f"{card} is given {count} times, and the deck has one.")


@dataclass(frozen=True, kw_only=True)
class Judge:
    """Answers a question about the rules, such as which of some hands wins, without a table."""

    question: type[Struct]
    answer: type[Struct]
    ask: Callable[[Any], Struct]


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """A game as numbers, for machine learning. It reads only a `Sight`, so it can't leak a secret."""

    observe: Callable[[Sight], Mapping[str, Sequence[float]]]
    """Named features, from 0 to 1. Their names, order and sizes never change."""
    actions: Sequence[Hashable]
    """Every action that a seat may ever have. An action's index in this list is its number."""
    choices: Callable[[Sight], Mapping[Any, Move]] = lambda sight: {move: move for move in sight.legal}
    """Maps each action that is legal now to its move. By default, the actions are the moves themselves."""


@dataclass(frozen=True, kw_only=True)
class RuleBook:
    """What a game provides to support house rules: changing options between games, and a human Dealer."""

    ruled: Callable[[Play[Any], Query, int], None]
    review: Callable[[int, Preference], Query | None]
    """Returns a question for the Dealer about a seat's preference, or None. Its topic is the move's type."""
    amend: Callable[[Any, int], Preference]
    """Returns the preference as it stands once the Dealer has given an answer other than the default."""
    card: type[Struct]
    read_deck: Callable[[bytes], Sequence[Struct]]
    """Parses a deck file that a player uploaded into `card`s, which can then be used in the options."""
    additive: frozenset[str] = frozenset()
    """The options that are lists of decks. A proposal adds to such a list or drops from it, instead of
    replacing it, so two proposals can both be adopted."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Game(Generic[Options, State]):
    """One version of one game's rules. Once a game has been played under a version, it never changes."""

    id: str
    name: str
    version: int = 1
    seats: range
    default_seats: int = 0
    """How many seats a table has if its creator doesn't choose. If left at 0, it is the fewest allowed."""
    teams: Callable[[Options, tuple[int, ...]], Sequence[Sequence[int]]] | None = None
    """Groups the seats dealt in into teams. If it is None or returns no teams, each seat plays alone."""

    options: type[Options] = GameOptions  # type: ignore[assignment]
    moves: tuple[type[Move], ...]
    events: tuple[type[Event], ...]
    public_state: type[Struct]
    judge: Judge | None = None

    entry_fee: Callable[[Options], int] = lambda options: 0
    """ISK that the table takes from each player dealt in."""
    stake_option: str | None = None
    """The name of the option that sets the entry fee. Without one, quick pairing offers a single stake."""
    max_cost: Callable[[Options], int] | None = None
    """The most ISK that one player can pay in a game, entry included, if moves cost ISK too."""
    short_options: Mapping[str, Any] = field(default_factory=dict)
    """Options that make a game last only minutes. They are the defaults of tournaments and quick pairing."""
    deck: Callable[[Options], Sequence[str]] = lambda options: ()
    begin: Callable[[Options, tuple[int, ...], int], State]
    """The state before any card is dealt, from the options, the seats dealt in and the lead seat."""

    # These functions apply the rules. They emit events through `Play`, or raise `Refusal`.
    deal: Callable[[Play[State]], None]
    """Called at the start, and again `pause_ms` after play stops with nobody to act."""
    decide: Callable[[Play[State], int, Move], None]
    time_out: Callable[[Play[State], int], None]
    """Makes a default move that costs nothing extra."""
    leave: Callable[[Play[State], int], None]
    """May come at any moment of the game. The seat is never to act again, unless by `play_on_for`."""

    # These functions fold and read the state. They must also work when some events lack their secrets.
    evolve: Callable[[State, Event], State]
    to_act: Callable[[State], Sequence[int]]
    legal: Callable[[State, int, int], Sequence[Move]]
    """The moves open to a seat that has the given stack."""
    view: Callable[[State], Struct]
    hand: Callable[[State, int], Sequence[str]] = lambda state, seat: ()
    insight: Callable[[State, int], Struct | None] = lambda state, seat: None
    """Private hints for a seat, such as its hand's score, so that clients needn't implement the rules."""
    cards: Callable[[State], Iterable[str]] = lambda state: ()
    """Every card in the state, wherever it lies. After the first deal, these must be exactly the deck."""
    tell: Callable[[State, Event, Who], Sequence[Line]] = plainly
    """Tells a game event in words, given the state before it. It must take no secret from that state."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Display text for each `reason` that the game ends with. By default, the reason's own name is shown."""

    rule_book: RuleBook | None = None

    strong_bot: Bot | None = None
    """Chooses the moves of a `strong` bot. Without it, the game has only `random` bots."""
    courtesy: Callable[[Sight], Aside | None] = lambda sight: None
    """An aside for a bot of any level to send before it moves, such as agreeing to end the game."""

    encoding: Encoding | None = None
    """By default, an observation is the seat's hand, and an action is an index into its legal moves."""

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
