"""Moves ISK between the players' stacks and the Escrow."""

from engine.messages import Refusal
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.values import VOIDED, Entrant, Result


def charge(draft: Draft, seat: int, amount: int) -> None:
    stack = draft.table.seats[seat].stack
    if amount > stack:
        raise Refusal("insufficient_stack", f"That costs {amount} ISK, and your stack is {stack}.")
    if amount:
        draft.emit(e.EscrowFunded(seat, amount))


def pay_out(draft: Draft, result: Result) -> None:
    if result.reason == VOIDED:
        _unwind(draft, result)
    elif not result.winners:
        draft.emit(e.EscrowRolledOver(result.escrow))
    for seat, entrant in payees(result).items():
        draft.emit(e.EscrowPaid(seat, entrant.player, entrant.won))


def payees(result: Result) -> dict[int, Entrant]:
    """The winners, and any others who have a share, by seat."""
    return {one.seat: one for one in result.players if one.won or one.seat in result.winners}


def _unwind(draft: Draft, result: Result) -> None:
    """Refunds what a voided game took. ISK that earlier games rolled over stays in Escrow."""
    for entrant in result.players:
        if entrant.paid:
            draft.emit(e.EscrowRefunded(entrant.seat, entrant.player, entrant.paid))
    if draft.table.escrow:
        draft.emit(e.EscrowRolledOver(draft.table.escrow))


def refund(draft: Draft) -> None:
    for player, amount in sorted(draft.table.paid_in.items()):
        if seat := draft.table.seat_of(player):
            draft.emit(e.EscrowRefunded(seat.seat, player, amount))
        else:
            draft.emit(e.EscrowRefunded(None, player, amount, draft.new_transfer()))
