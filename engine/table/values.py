"""Values that a table both holds in its state and writes to its log."""

from typing import Any, Literal

from msgspec import Struct

from engine.game import Query
from engine.messages import Fact, Level
from engine.table.settings import Settings

VOIDED = "voided"
"""The reason in the result of a game that an operator called off."""


class Seat(Fact, frozen=True):
    seat: int
    player: str
    name: str
    stack: int
    since_seq: int
    entropy: str = ""
    entropy_seq: int = 0
    timeouts: int = 0
    sitting_out: bool = False
    preferences: dict[str, dict[str, Any]] = {}
    bot: Level | None = None


class Clock(Fact, frozen=True):
    """`since` is when it started, or the end of the last outage that extended it."""

    since: int
    deadline: int | None


class Seed(Fact, frozen=True):
    seed: str


class OutgoingTransfer(Fact, frozen=True):
    """ISK on its way from this table to a wallet. `vacated` is true of a stack, false of a refund."""

    player: str
    amount: int
    vacated: bool
    sent_at: int


class Entrant(Struct, frozen=True):
    """How one player fared in a game."""

    seat: int
    player: str
    name: str
    paid: int
    won: int


class Result(Struct, frozen=True):
    """A finished game. It runs from `first_seq` to `last_seq`; `seed_seq` committed to its seed."""

    table: str
    game: str
    number: int
    winners: tuple[int, ...]
    reason: str
    escrow: int
    players: tuple[Entrant, ...]
    started_at: int
    ended_at: int
    seed_seq: int
    first_seq: int
    last_seq: int


class Dealer(Fact, frozen=True):
    player: str
    name: str


class Proposal(Fact, frozen=True):
    """A change of options. Its `id` is the record that made it. `upheld` is the Dealer's last word."""

    id: int
    seat: int
    options: dict[str, Any]
    from_game: int
    disputed_by: tuple[int, ...] = ()
    upheld: bool = False


About = Literal["dispute", "preference", "play"]


class Question(Fact, frozen=True):
    """Waits for the Dealer. Its `id` is the record that asked it."""

    id: int
    about: About
    query: Query
    clock: Clock
    proposal: int | None = None

    @property
    def deadline(self) -> int:
        return self.clock.deadline or 0


class Book(Fact, frozen=True):
    """What is being decided about a table's rules. No game starts before `hold_until`."""

    dealer: Dealer | None = None
    proposals: tuple[Proposal, ...] = ()
    questions: tuple[Question, ...] = ()
    hold_until: int | None = None

    @property
    def awaits_a_ruling(self) -> bool:
        return any(question.about != "preference" for question in self.questions)

    def proposal(self, id: int) -> Proposal:
        [proposal] = (open for open in self.proposals if open.id == id)
        return proposal

    def question(self, id: int) -> Question:
        [question] = (open for open in self.questions if open.id == id)
        return question


class Standing(Fact, frozen=True):
    """All that a table carries from one game into the next, so that folding can begin at any game."""

    id: str
    version: int
    created_at: int
    settings: Settings
    seats: tuple[Seat, ...]
    idle: Clock
    creator: str | None = None
    carried: dict[str, int] = {}
    outbox: dict[str, OutgoingTransfer] = {}
    last_result: Result | None = None
    exhibition: bool = False
    book: Book | None = None
