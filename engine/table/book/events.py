"""What happens to a table's rules."""

from engine.messages import Event
from engine.table.facts import Dealer, Proposal, Question


class BookEvent(Event, frozen=True):
    pass


class RulesProposed(BookEvent, frozen=True):
    """The next game doesn't start before `hold_until`."""

    proposal: Proposal
    hold_until: int


class ProposalWithdrawn(BookEvent, frozen=True):
    proposal: int


class ProposalDisputed(BookEvent, frozen=True):
    proposal: int
    seat: int


class DisputeWithdrawn(BookEvent, frozen=True):
    proposal: int
    seat: int


class ProposalAdopted(BookEvent, frozen=True):
    proposal: int


class StartHeld(BookEvent, frozen=True):
    """The first game would have started, and will once the rules are settled."""


class DealerNamed(BookEvent, frozen=True):
    dealer: Dealer | None


class DealerAsked(BookEvent, frozen=True):
    question: Question


class DealerRuled(BookEvent, frozen=True):
    """`by_default` if there is no Dealer any more, or none answered in time."""

    question: int
    answer: int
    by_default: bool


class RulingExtended(BookEvent, frozen=True):
    """An outage gives the Dealer more time, as it does a player."""

    question: int
    gap_from: int
    gap_to: int
    deadline: int


ALL: tuple[type[Event], ...] = (
    RulesProposed, ProposalWithdrawn, ProposalDisputed, DisputeWithdrawn, ProposalAdopted, StartHeld,
    DealerNamed, DealerAsked, DealerRuled, RulingExtended,
)  # fmt: skip
