"""Commands about a table's rules."""

from typing import Annotated, Any

from msgspec import Meta

from engine.messages import MAX_INTEGER, Command

Number = Annotated[int, Meta(ge=0, le=MAX_INTEGER)]


class ProposeRules(Command, frozen=True):
    """Between games: change these options from the next game, unless somebody disputes it."""

    options: dict[str, Any]


class WithdrawProposal(Command, frozen=True):
    proposal: Number


class AcceptProposal(Command, frozen=True):
    """Agree to someone else's proposal, so that the next game needn't wait for you to dispute it."""

    proposal: Number


class Dispute(Command, frozen=True):
    """Keep someone else's proposal from taking effect."""

    proposal: Number


class WithdrawDispute(Command, frozen=True):
    proposal: Number


class NameDealer(Command, frozen=True):
    """Host only: make a player with no seat here the Dealer. With no name, do without one.

    The Dealer may send it with no name too, to step down.
    """

    name: Annotated[str, Meta(max_length=200)] | None = None
    player: Annotated[str, Meta(max_length=32, description="The service fills this in")] | None = None
    """The Dealer's id. The service logs this, with an empty `name`."""


class Rule(Command, frozen=True):
    """Dealer only: answer an open question. For a yes or no, true and 1 are the same."""

    question: Number
    answer: Number | bool


ALL = (ProposeRules, WithdrawProposal, AcceptProposal, Dispute, WithdrawDispute, NameDealer, Rule)
REPEATABLE = (ProposeRules, Dispute, NameDealer)
