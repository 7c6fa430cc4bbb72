"""The only calls that a table makes into house rules. They do nothing at a table without any."""

from functools import reduce
from typing import Any

from engine.game import Play, Preference, Query
from engine.messages import Event, Order, Refusal
from engine.story import Line
from engine.table.draft import Draft
from engine.table.house_rules import commands, dealer, deciding, events, evolving, outlook, proposals, story
from engine.table.state import Table
from engine.table.words.cast import Cast

# Commands and events about house rules

EVENTS = events.ALL


def handle_command(draft: Draft, order: Order, play: Play[Any]) -> bool:
    """Decides the order if it is about house rules. Returns whether it was."""
    if theirs := type(order.command) in commands.ALL:
        deciding.decide(draft, order, play)
    return theirs


def tell(table: Table, event: events.HouseRulesEvent, who: Cast) -> Line:
    return story.tell(table, event, who)


def ask(draft: Draft, query: Query, play: Play[Any]) -> None:
    """Puts a game's question to the Dealer. If there is no Dealer, the default answer applies at once."""
    if draft.table.book.dealer:
        dealer.ask(draft, "play", query)
    else:
        dealer.rule_book(draft.table).ruled(play, query, query.default)


# Seats


def before_sitting(table: Table, player: str) -> None:
    if table.book.dealer and table.book.dealer.player == player:
        raise Refusal("dealer_seated", "The Dealer holds no seat.")


def after_preference(draft: Draft, seat: int, preference: Preference) -> None:
    dealer.review(draft, seat, preference)


def before_leaving(draft: Draft, seat: int) -> None:
    proposals.forget(draft, seat)


# Deals


def hold_first_game(draft: Draft) -> bool:
    """Delays the first game if a proposal or a ruling is still open. Returns whether it did."""
    book = draft.table.book
    if held := book.awaits_a_ruling or (
        proposals.holds_the_deal(draft.table) and draft.now < (book.hold_until or 0)
    ):
        draft.emit(events.StartHeld())
    return held


def deal_at(table: Table, planned_at: int) -> int | None:
    """When a planned deal may happen, or None while it waits for a ruling."""
    book = table.book
    if book.questions and book.awaits_a_ruling:
        return None
    if book.proposals and table.status == "waiting" and proposals.holds_the_deal(table):
        return max(planned_at, book.hold_until or 0)
    return planned_at


def before_game(draft: Draft) -> None:
    for event in proposals.adoptions(draft.table, draft.table.games_finished + 1):
        draft.emit(event)


def at_the_next_deal(table: Table) -> Table:
    """The table with the rules that its next game would have."""
    if table.lock or not table.book.proposals:
        return table
    return reduce(evolving.evolve, proposals.adoptions(table, table.games_finished + 1), table)


def outlook_of_proposals(table: Table) -> tuple[outlook.ProposalOutlook, ...]:
    return outlook.of(table) if table.book.proposals else ()


# The Dealer's clock


def deadline(table: Table) -> int | None:
    question = dealer.first_to_lapse(table)
    return question.deadline if question else None


def extend_clocks(draft: Draft) -> None:
    dealer.extend(draft)


def time_out(draft: Draft, play: Play[Any]) -> None:
    """Lets the default stand, for the question whose time runs out first."""
    if question := dealer.first_to_lapse(draft.table):
        dealer.rule(draft, question, None, play)


ARRIVALS = (events.DealerNamed,)


def dealer_named_by(event: Event) -> str | None:
    return event.dealer.player if isinstance(event, events.DealerNamed) and event.dealer else None
