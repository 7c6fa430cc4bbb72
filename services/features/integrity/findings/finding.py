"""What the tests flag."""

from typing import Literal, NamedTuple

from msgspec import Struct

Kind = Literal["feeder_accounts", "one_way_isk", "pumped_rating", "withheld_reveals", "biased_shuffle"]

MOST_EXAMPLES = 5
MOST_CHARTED = 120


class GameId(NamedTuple):
    table: str
    number: int


class Trial(NamedTuple):
    """One game of the evidence."""

    game: GameId
    is_hit: bool
    """Whether it speaks for the finding: the player won, or withheld their reveal."""


class Finding(Struct, frozen=True, kw_only=True):
    """A pattern that honest play seldom makes. It is a lead for the operator, and proves nothing."""

    kind: Kind
    summary: str
    """The evidence in a sentence. It may hold players' names."""
    p_value: float
    """The chance that honest play gives evidence at least this strong."""
    player: str = ""
    """Who gains. Empty for a shuffle."""
    name: str = ""
    others: tuple[str, ...] = ()
    """The ids of the players who lost to them."""
    trials: int
    hits: int | None = None
    expected: float | None = None
    """How many `hits` honest play would give on average."""
    isk: int | None = None
    rating_change: int | None = None
    examples: tuple[GameId, ...] = ()
    latest: tuple[Trial, ...] = ()
    """Up to `MOST_CHARTED` of the trials, oldest first."""


class Screened(NamedTuple):
    """The outcome of all tests of one kind."""

    kind: Kind
    tests: int
    threshold: float
    """A test's p-value had to be at most this."""
    findings: list[Finding]
