"""The players' part in a shuffle: entropy that is committed to, and then revealed.

Whoever knows the seed and sets their entropy last can choose the deal. So a deal with a commitment is locked
before anything is revealed, and from then on a seat's only choice is whether to reveal.
"""

from engine import shuffle
from engine.messages import Refusal
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.flow import life_cycle
from engine.table.values import Seat


def set_openly(draft: Draft, seat: Seat, entropy: str) -> None:
    """Handles the retired `set_entropy` command, so that stored logs which hold it can be verified."""
    if entropy == (seat.next_entropy or seat.entropy):
        raise Refusal("no_change", "That is your entropy already.")
    draft.emit(e.EntropySet(seat.seat, entropy, deferred=draft.table.is_locked_in(seat)))


def commit(draft: Draft, seat: Seat, commitment: str) -> None:
    if commitment.lower() == seat.commitment:
        raise Refusal("no_change", "That is your commitment already.")
    draft.emit(e.EntropyCommitted(seat.seat, commitment.lower()))


def reveal(draft: Draft, seat: Seat, entropy: str, next_commitment: str | None) -> None:
    """Records a reveal, and deals if it was the last. A late reveal counts until the cards are dealt."""
    lock = draft.table.lock
    if lock is None or seat.seat not in lock.awaited:
        raise Refusal("no_reveal_due", "No locked deal is waiting for your entropy.")
    if shuffle.commitment(entropy) != lock.awaited[seat.seat]:
        raise Refusal("wrong_entropy", "That isn't the entropy that you committed to.")
    draft.emit(e.EntropyRevealed(seat.seat, entropy))
    if next_commitment:
        draft.emit(e.EntropyCommitted(seat.seat, next_commitment.lower()))
    if (lock := draft.table.lock) and not lock.awaited:
        life_cycle.deal_as_locked(draft, lock)
