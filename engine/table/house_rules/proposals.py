"""Proposing a change of options, accepting or disputing it, and locking the rules when a game starts."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from engine.game import Query
from engine.messages import Refusal
from engine.table.draft import Draft
from engine.table.house_rules import dealer, merging
from engine.table.house_rules import events as b
from engine.table.house_rules.evolving import evolve
from engine.table.house_rules.values import Proposal
from engine.table.settings import completed
from engine.table.state import Table
from engine.table.values import Seat
from engine.table.words.option_words import title

MOST_PROPOSALS = 8


def propose(draft: Draft, seat: Seat, wanted: dict[str, Any]) -> None:
    table, book = draft.table, draft.table.book
    if table.status not in ("waiting", "settling"):
        raise Refusal("rules_locked", "The rules are locked while a game is played. Propose between games.")
    if len(book.proposals) >= MOST_PROPOSALS:
        raise Refusal("too_many_proposals", f"{MOST_PROPOSALS} proposals are open. Withdraw one first.")
    window_ms = max(dealer.answer_time_ms(table), table.settings.pause_ms)
    # Proposals delay a planned deal only once. One that comes too late for the others to dispute it applies
    # from the game after.
    held_until = book.hold_until if table.next_deal_at is not None else None
    hold_until = held_until or draft.now + window_ms
    last_minute = hold_until - draft.now < window_ms // 2
    from_game = table.games_finished + (2 if last_minute or table.lock else 1)
    proposal = _checked(table, Proposal(table.seq + 1, seat.seat, wanted, from_game))
    draft.emit(b.RulesProposed(proposal, hold_until))


def _checked(table: Table, proposal: Proposal) -> Proposal:
    """Validates a proposal, and removes options that would be unchanged once undisputed ones are adopted."""
    accepted = [other for other in table.book.proposals if not other.disputed_by]
    standing = table.settings.options
    for other in accepted:
        standing = merging.applied(table, standing, other)
    standing = _spelled_out(table, standing)
    wanted = _spelled_out(table, standing | proposal.options)
    proposal = merging.with_list_changes(
        table, replace(proposal, options={name: wanted[name] for name in proposal.options})
    )
    proposed = _spelled_out(table, merging.applied(table, standing, proposal))
    changes = {name: wanted[name] for name in sorted(proposal.options) if proposed[name] != standing[name]}
    for other in accepted:
        if clash := sorted((changes.keys() & other.options.keys()) - merging.additive(table)):
            option = title(table.rules, clash[0])
            raise Refusal("contradictory_rules", f"An open proposal already sets {option} otherwise.")
    if not changes:
        raise Refusal("no_change", "Those are the rules already, or will be.")
    fee = replace(table, settings=replace(table.settings, options=proposed)).entry_fee
    if (
        fee > table.entry_fee
        and sum(seat.stack >= fee for seat in table.seats.values()) < table.rules.seats[0]
    ):
        raise Refusal("unplayable_rules", f"Too few players here could pay {fee} ISK for a game.")
    return merging.with_list_changes(table, replace(proposal, options=changes))


def _spelled_out(table: Table, options: dict[str, Any]) -> dict[str, Any]:
    """Validates the options against the game, and fills in every default."""
    return completed(replace(table.settings, options=options), table.rules).options


def withdraw(draft: Draft, seat: Seat, id: int) -> None:
    if _open(draft.table, id).seat != seat.seat:
        raise Refusal("not_your_proposal", "Only its proposer can withdraw a proposal. You can dispute it.")
    draft.emit(b.ProposalWithdrawn(id))


def accept(draft: Draft, seat: Seat, id: int) -> None:
    if not draft.table.ruleset.takes_agreements:
        raise Refusal(
            "older_rules", "This table's older rules don't let you accept a proposal, only dispute it."
        )
    proposal = _open(draft.table, id)
    if proposal.seat == seat.seat:
        raise Refusal("own_proposal", "Your own proposal is for the others to accept.")
    if proposal.upheld:
        raise Refusal("already_ruled", "The Dealer has upheld this proposal, and that is final.")
    if seat.seat in proposal.accepted_by:
        raise Refusal("no_change", "You have accepted it already.")
    if seat.seat in proposal.disputed_by:
        draft.emit(b.DisputeWithdrawn(id, seat.seat))
    draft.emit(b.ProposalAccepted(id, seat.seat))


def dispute(draft: Draft, seat: Seat, id: int) -> None:
    proposal = _open(draft.table, id)
    if proposal.seat == seat.seat:
        raise Refusal("own_proposal", "You can't dispute your own proposal, but you can withdraw it.")
    if proposal.upheld:
        raise Refusal("already_ruled", "The Dealer has upheld this proposal, and that is final.")
    if seat.seat in proposal.disputed_by:
        raise Refusal("no_change", "You dispute it already.")
    draft.emit(b.ProposalDisputed(id, seat.seat))
    if draft.table.book.dealer and not proposal.disputed_by:
        dealer.ask(draft, "dispute", Query("dispute", seat.seat, f"Does proposal {id} stand?", 0, 1), id)


def withdraw_dispute(draft: Draft, seat: Seat, id: int) -> None:
    if seat.seat not in _open(draft.table, id).disputed_by:
        raise Refusal("no_change", "You don't dispute it.")
    draft.emit(b.DisputeWithdrawn(id, seat.seat))


def forget(draft: Draft, seat: int) -> None:
    """Withdraws the proposals, disputes and questions of a player who goes."""
    for proposal in draft.table.book.proposals:
        if proposal.seat == seat:
            draft.emit(b.ProposalWithdrawn(proposal.id))
        elif seat in proposal.disputed_by:
            draft.emit(b.DisputeWithdrawn(proposal.id, seat))
    for question in draft.table.book.questions:
        if question.about == "preference" and question.query.seat == seat:
            draft.emit(b.DealerRuled(question.id, question.query.default, by_default=True))


def holds_the_deal(table: Table) -> bool:
    """True if the next game must wait until `hold_until`, so that a proposal can still be disputed."""
    if table.ruleset.takes_agreements:
        return any(map(table.awaited_for_proposal, table.book.proposals))
    return bool(table.book.proposals)


def adoptions(table: Table, game: int) -> Iterator[b.ProposalAdopted | b.ProposalLapsed]:
    """Yields the adoption or lapse of each proposal as this game starts. A disputed one stays open."""
    merges, changed = table.ruleset.merges_proposals, dict[str, Any]()
    for proposal in sorted(table.book.proposals, key=lambda one: merges and not one.upheld):
        if proposal.disputed_by or (proposal.from_game > game and not _is_unanimous(table, proposal)):
            continue
        # Check it again: it was validated along with other proposals, which may have been disputed since.
        options = merging.applied(table, table.settings.options, proposal)
        clashes = merges and any(
            options[name] != changed[name] for name in changed.keys() - merging.additive(table)
        )
        if not clashes and _is_playable(table, options):
            merged = {name: options[name] for name, own in proposal.options.items() if options[name] != own}
            yield (adopted := b.ProposalAdopted(proposal.id, merged))
            table = evolve(table, adopted)
            changed |= proposal.options
        elif merges:
            yield b.ProposalLapsed(proposal.id)


def _is_unanimous(table: Table, proposal: Proposal) -> bool:
    """True if nobody needs more time to dispute the proposal, however late it was made."""
    return table.ruleset.takes_agreements and not table.yet_to_accept(proposal)


def _is_playable(table: Table, options: dict[str, Any]) -> bool:
    try:
        _spelled_out(table, options)
    except Refusal:
        return False
    return True


def _open(table: Table, id: int) -> Proposal:
    if not any(proposal.id == id for proposal in table.book.proposals):
        raise Refusal("no_such_proposal", "That proposal isn't open.")
    return table.book.proposal(id)
