"""What happens to a table's rules."""

from typing import Any

from engine.messages import Event
from engine.table.house_rules.values import Dealer, Proposal, Question


class HouseRulesEvent(Event, frozen=True):
    pass


class RulesProposed(HouseRulesEvent, frozen=True):
    """A change of options was proposed. It can hold the next game back until `hold_until`."""

    proposal: Proposal
    hold_until: int


class ProposalWithdrawn(HouseRulesEvent, frozen=True):
    """The proposal with this id was withdrawn, or its proposer left. Any question about it lapses."""

    proposal: int


class ProposalAccepted(HouseRulesEvent, frozen=True):
    """A seat accepts the proposal with this id, until it disputes the proposal or its player leaves."""

    proposal: int
    seat: int


class ProposalDisputed(HouseRulesEvent, frozen=True):
    """A seat disputes the proposal with this id."""

    proposal: int
    seat: int


class DisputeWithdrawn(HouseRulesEvent, frozen=True):
    """A seat no longer disputes the proposal with this id. If none does, any question about it lapses."""

    proposal: int
    seat: int


class ProposalAdopted(HouseRulesEvent, frozen=True):
    """The options of the proposal with this id now hold. It comes just before a deal is locked or made."""

    proposal: int
    merged: dict[str, Any] = {}
    """List options whose adopted value differs from the proposed one, as another proposal changed them
    too."""


class ProposalLapsed(HouseRulesEvent, frozen=True):
    """The proposal with this id is dropped: it clashes with rules that were adopted before it."""

    proposal: int


class StartHeld(HouseRulesEvent, frozen=True):
    """The first game would have started, and will once the rules are settled."""


class DealerNamed(HouseRulesEvent, frozen=True):
    """The host named a Dealer, or with null chose to have none."""

    dealer: Dealer | None


class DealerAsked(HouseRulesEvent, frozen=True):
    """A question was put to the Dealer."""

    question: Question


class DealerRuled(HouseRulesEvent, frozen=True):
    """A question was answered. `by_default` if the Dealer's time ran out, or the seat in question left."""

    question: int
    """The question's id."""
    answer: int
    """On a dispute, 1 upholds the proposal and 0 drops it, but a default leaves it disputed."""
    by_default: bool


class RulingExtended(HouseRulesEvent, frozen=True):
    """An outage gives the Dealer more time, as it does a player."""

    question: int
    """The question's id."""
    gap_from: int
    gap_to: int
    deadline: int
    """The new deadline."""


ALL: tuple[type[Event], ...] = (
    RulesProposed, ProposalWithdrawn, ProposalDisputed, DisputeWithdrawn, ProposalAdopted, ProposalLapsed,
    ProposalAccepted, StartHeld, DealerNamed, DealerAsked, DealerRuled, RulingExtended,
)  # fmt: skip
