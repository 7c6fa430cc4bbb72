"""What happens to a table's rules."""

from engine.messages import Event
from engine.table.house_rules.values import Dealer, Proposal, Question


class HouseRulesEvent(Event, frozen=True):
    pass


class RulesProposed(HouseRulesEvent, frozen=True):
    """A change of options was proposed. The next game doesn't start before `hold_until`."""

    proposal: Proposal
    hold_until: int


class ProposalWithdrawn(HouseRulesEvent, frozen=True):
    proposal: int


class ProposalDisputed(HouseRulesEvent, frozen=True):
    proposal: int
    seat: int


class DisputeWithdrawn(HouseRulesEvent, frozen=True):
    proposal: int
    seat: int


class ProposalAdopted(HouseRulesEvent, frozen=True):
    proposal: int


class StartHeld(HouseRulesEvent, frozen=True):
    """The first game would have started, and will once the rules are settled."""


class DealerNamed(HouseRulesEvent, frozen=True):
    dealer: Dealer | None


class DealerAsked(HouseRulesEvent, frozen=True):
    question: Question


class DealerRuled(HouseRulesEvent, frozen=True):
    """A question was answered. `by_default` if there is no Dealer any more, or none answered in time."""

    question: int
    answer: int
    by_default: bool


class RulingExtended(HouseRulesEvent, frozen=True):
    """An outage gives the Dealer more time, as it does a player."""

    question: int
    gap_from: int
    gap_to: int
    deadline: int


ALL: tuple[type[Event], ...] = (
    RulesProposed, ProposalWithdrawn, ProposalDisputed, DisputeWithdrawn, ProposalAdopted, StartHeld,
    DealerNamed, DealerAsked, DealerRuled, RulingExtended,
)  # fmt: skip
