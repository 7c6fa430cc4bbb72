"""Folds the events of house rules into a table's state."""

from typing import Any

from msgspec.structs import replace

from engine.table.house_rules import events as b
from engine.table.house_rules.values import Book, Proposal, Question
from engine.table.state import Table
from engine.table.values import Clock


def evolve(table: Table, event: b.HouseRulesEvent) -> Table:
    book = table.book
    match event:
        case b.RulesProposed(proposal, hold_until):
            book = replace(book, proposals=(*book.proposals, proposal), hold_until=hold_until)
        case b.ProposalWithdrawn(id) | b.ProposalLapsed(id):
            book = _dropped(book, id)
        case b.ProposalAccepted(id, seat):
            book = _amended(book, id, accepted_by=(*book.proposal(id).accepted_by, seat))
        case b.ProposalDisputed(id, seat):
            proposal = _unaccepted(book.proposal(id), seat)
            book = _amended(
                book, id, disputed_by=(*proposal.disputed_by, seat), accepted_by=proposal.accepted_by
            )
        case b.DisputeWithdrawn(id, seat):
            book = _amended(
                book, id, disputed_by=tuple(s for s in book.proposal(id).disputed_by if s != seat)
            )
            book = book if book.proposal(id).disputed_by else _with_no_question_on(book, id)
        case b.ProposalAdopted(id, merged):
            settings = replace(
                table.settings, options=table.settings.options | book.proposal(id).options | merged
            )
            return replace(table, settings=settings, book=_dropped(book, id))
        case b.StartHeld():
            return replace(table, next_deal_at=table.at)
        case b.DealerNamed(dealer):
            book = replace(book, dealer=dealer)
        case b.DealerAsked(question):
            book = replace(book, questions=(*book.questions, question))
        case b.DealerRuled(id, answer, by_default):
            book = _ruled(book, book.question(id), answer, by_default)
        case b.RulingExtended(id, _, gap_to, deadline):
            clock = Clock(gap_to, deadline)
            book = replace(
                book, questions=tuple(replace(q, clock=clock) if q.id == id else q for q in book.questions)
            )
    return replace(table, book=book)


def delayed(book: Book, by_ms: int, now: int) -> Book:
    """Moves the Dealer's deadlines and `hold_until` later by the length of a pause."""
    questions = tuple(replace(q, clock=Clock(now, q.deadline + by_ms)) for q in book.questions)
    return replace(book, questions=questions, hold_until=book.hold_until and book.hold_until + by_ms)


def after_the_game(book: Book) -> Book:
    return replace(book, questions=tuple(q for q in book.questions if q.about != "play"))


def without_acceptances_by(book: Book, seat: int) -> Book:
    """Forgets what a leaver accepted, since the next player in that seat hasn't."""
    return replace(book, proposals=tuple(_unaccepted(proposal, seat) for proposal in book.proposals))


def _unaccepted(proposal: Proposal, seat: int) -> Proposal:
    return replace(proposal, accepted_by=tuple(other for other in proposal.accepted_by if other != seat))


def _ruled(book: Book, question: Question, answer: int, by_default: bool) -> Book:
    book = replace(book, questions=tuple(other for other in book.questions if other.id != question.id))
    if question.proposal is None or by_default:
        return book
    if answer:
        return _amended(book, question.proposal, disputed_by=(), upheld=True)
    return _dropped(book, question.proposal)


def _amended(book: Book, id: int, **changes: Any) -> Book:
    return replace(book, proposals=tuple(replace(p, **changes) if p.id == id else p for p in book.proposals))


def _dropped(book: Book, id: int) -> Book:
    return replace(_with_no_question_on(book, id), proposals=tuple(p for p in book.proposals if p.id != id))


def _with_no_question_on(book: Book, proposal: int) -> Book:
    return replace(book, questions=tuple(q for q in book.questions if q.proposal != proposal))
