"""The human Dealer, who holds no seat, sees no secrets and has the last word."""

from typing import Any

from msgspec import convert

from engine.game import Play, Preference, Query, RuleBook
from engine.messages import Forbidden, Refusal
from engine.names import player_id, tidy_name
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.flow import clocks
from engine.table.house_rules import events as b
from engine.table.house_rules.values import About, Dealer, Question
from engine.table.state import Table
from engine.table.values import Clock

_UNTIMED_ANSWER_MS = 60_000  # even with no turn timer, one absent person mustn't stop a table


def answer_time_ms(table: Table) -> int:
    return table.settings.turn_ms or _UNTIMED_ANSWER_MS


def rule_book(table: Table) -> RuleBook:
    if table.rules.rule_book is None:
        raise Refusal("fixed_rules", f"{table.rules.name} has no Dealer, and its players don't make rules.")
    return table.rules.rule_book


def name(draft: Draft, typed: str | None, player: str | None) -> None:
    """The service logs an empty name and the player's id. Earlier releases logged the name."""
    if typed is None:
        dealer = None
    elif player and not typed:
        dealer = Dealer(player, "")
    else:
        dealer = Dealer(player or player_id(typed), tidy_name(typed))
    current = draft.table.book.dealer
    if (dealer and dealer.player) == (current and current.player):
        raise Refusal("no_change", "That is how it stands already.")
    if dealer and draft.table.seat_of(dealer.player):
        raise Refusal("dealer_seated", "The Dealer can't be someone who has a seat.")
    if draft.table.book.questions:
        raise Refusal("ruling_pending", "The Dealer can't be changed while a question is open.")
    draft.emit(b.DealerNamed(dealer))


def may_resign(table: Table, player: str) -> bool:
    dealer = table.book.dealer
    return table.ruleset.dealer_may_resign and dealer is not None and dealer.player == player


def resign(draft: Draft, play: Play[Any]) -> None:
    """The table does without a Dealer, and each open question gets its default answer."""
    draft.emit(b.DealerNamed(None))
    while question := first_to_lapse(draft.table):
        rule(draft, question, None, play)


def ask(draft: Draft, about: About, query: Query, proposal: int | None = None) -> None:
    clock = Clock(draft.now, draft.now + answer_time_ms(draft.table))
    draft.emit(b.DealerAsked(Question(draft.table.seq + 1, about, query, clock, proposal)))


def review(draft: Draft, seat: int, preference: Preference) -> None:
    """Asks the Dealer about a preference.

    A preference counts at once, as it was given, until the Dealer says otherwise.
    """
    table = draft.table
    if not (table.book.dealer and table.rules.rule_book):
        return
    if any(q.about == "preference" and q.query.seat == seat for q in table.book.questions):
        raise Refusal("ruling_pending", f"The Dealer has yet to rule on your last {preference.TYPE}.")
    if query := table.rules.rule_book.review(seat, preference):
        ask(draft, "preference", query)


def answered(draft: Draft, by: str, id: int, answer: int) -> Question:
    """Returns the open question with this id. Refuses if `by` isn't the Dealer or the answer is too large."""
    book = draft.table.book
    if book.dealer is None or book.dealer.player != by:
        raise Forbidden("not_dealer", "Only this table's Dealer can rule.")
    question = next((open for open in book.questions if open.id == id), None)
    if question is None or question.deadline <= draft.now:
        raise Refusal("no_such_question", "That question isn't open.")
    if answer > question.query.most:
        raise Refusal("answer_too_large", f"The answer is from 0 to {question.query.most}.")
    return question


def rule(draft: Draft, question: Question, answer: int | None, play: Play[Any]) -> None:
    """Records a ruling. With no answer, the default stands."""
    query, book = question.query, rule_book(draft.table)
    ruling = query.default if answer is None else answer
    draft.emit(b.DealerRuled(question.id, ruling, by_default=answer is None))
    if question.about == "play":
        book.ruled(play, query, ruling)
    elif question.about == "preference" and ruling != query.default:
        [kind] = (move for move in draft.table.rules.moves if query.topic == move.TYPE)
        chosen = convert(draft.table.seats[query.seat].preferences[query.topic], kind)
        draft.emit(e.PreferenceSet(query.seat, query.topic, book.amend(chosen, ruling).arguments()))


def first_to_lapse(table: Table) -> Question | None:
    questions = () if table.pause else table.book.questions
    return min(questions, key=lambda question: question.deadline) if questions else None


def extend(draft: Draft) -> None:
    if draft.table.pause and draft.table.ruleset.pause_stops_extensions:
        return
    for question in draft.table.book.questions:
        for gap, deadline in clocks.extensions(draft, question.clock):
            draft.emit(b.RulingExtended(question.id, gap.start, gap.end, deadline))
