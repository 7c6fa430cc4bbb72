"""The state of a table's house rules: its Dealer, open proposals and open questions."""

from typing import Any, Literal

from msgspec.structs import replace

from engine.game import Query
from engine.messages import Fact
from engine.table.values import Clock


class Dealer(Fact, frozen=True):
    """The person who rules on questions, and holds no seat."""

    player: str
    name: str
    """In a record, it is empty unless an earlier release wrote it."""


class Proposal(Fact, frozen=True):
    """A proposed change of options. Its `id` is the number of the record that made it.

    `upheld` is true once the Dealer has ruled in its favour, after which it can't be disputed.
    """

    id: int
    seat: int
    """The proposer's seat."""
    options: dict[str, Any]
    """The options that it changes, with their new values."""
    from_game: int
    """The number of the first game for which it can be adopted, unless every other person accepts it."""
    disputed_by: tuple[int, ...] = ()
    """The seats that dispute it. It isn't adopted while there are any."""
    upheld: bool = False
    drops: dict[str, list[Any]] = {}
    """For each list option, such as the add-on decks: the current items that the proposal removes."""
    keeps: dict[str, list[int]] = {}
    """For each list option: the indexes of the proposed items that were already in force. The rest are
    new."""
    accepted_by: tuple[int, ...] = ()
    """The seats that have accepted it. Never under versions 1 and 2 of the table's rules."""


About = Literal["dispute", "preference", "play"]


class Question(Fact, frozen=True):
    """An open question for the Dealer. Its `id` is the record that asked it."""

    id: int
    about: About
    """A disputed proposal, a seat's preference, or something that the game asks."""
    query: Query
    clock: Clock
    """The Dealer's time to answer."""
    proposal: int | None = None
    """For a dispute, the id of the disputed proposal."""

    @property
    def deadline(self) -> int:
        return self.clock.deadline or 0


class Book(Fact, frozen=True):
    """A table's Dealer, open proposals and open questions. Proposals delay no game past `hold_until`."""

    dealer: Dealer | None = None
    proposals: tuple[Proposal, ...] = ()
    questions: tuple[Question, ...] = ()
    hold_until: int | None = None

    @property
    def awaits_a_ruling(self) -> bool:
        return any(question.about != "preference" for question in self.questions)

    @property
    def carried(self) -> "Book | None":
        """The book as the next game's snapshot stores it, or None if it is empty."""
        return None if (book := replace(self, hold_until=None)) == Book() else book

    def proposal(self, id: int) -> Proposal:
        [proposal] = (open for open in self.proposals if open.id == id)
        return proposal

    def question(self, id: int) -> Question:
        [question] = (open for open in self.questions if open.id == id)
        return question
