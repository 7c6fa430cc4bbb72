"""What each open proposal changes, and what will become of it if nobody does anything more."""

from collections.abc import Sequence
from functools import reduce

from msgspec import Struct

from engine.table.house_rules import events as b
from engine.table.house_rules import proposals, story
from engine.table.house_rules.evolving import evolve
from engine.table.state import Table


class ProposalOutlook(Struct, frozen=True):
    """What an open proposal changes, and what will become of it as things stand."""

    proposal: int
    """The proposal's id."""
    change: str
    """What it changes, in words."""
    adopted_in: int | None
    """The first game to be played by it. Null if it is disputed or lapses, or the table closes first."""
    lapses: bool
    """Whether it will be dropped, because it clashes with a proposal that is adopted before it."""
    may_accept: Sequence[int]
    """The seats that can send `accept_proposal` for it."""
    awaited: Sequence[int]
    """The seats among `may_accept` whose answer the next game waits for, until `hold_until`."""


def of(table: Table) -> tuple[ProposalOutlook, ...]:
    adopted_in, lapsing = dict[int, int](), set[int]()
    later, first = table, table.next_open_game
    for game in first, first + 1:  # no proposal's `from_game` is later than that
        if table.closing or game > (table.last_game or game):
            break
        events = list(proposals.adoptions(later, game))
        adopted_in |= {event.proposal: game for event in events if isinstance(event, b.ProposalAdopted)}
        lapsing |= {event.proposal for event in events if isinstance(event, b.ProposalLapsed)}
        later = reduce(evolve, events, later)
    return tuple(
        ProposalOutlook(
            proposal=one.id,
            change=story.change(table, one),
            adopted_in=adopted_in.get(one.id),
            lapses=one.id in lapsing,
            may_accept=table.yet_to_accept(one) if table.ruleset.takes_agreements else (),
            awaited=table.awaited_for_proposal(one),
        )
        for one in table.book.proposals
    )
