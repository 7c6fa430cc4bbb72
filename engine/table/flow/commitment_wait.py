"""A deal's wait for commitments from players who have had no chance yet to make one.

That is so before a match's first deal, and after a restore. Only seats that are expected to commit are
waited for, so a client that never does delays nobody.
"""

from collections.abc import Iterable

from engine.table import events as e
from engine.table.draft import Draft
from engine.table.state import Table


def begin(draft: Draft, expected: Iterable[int], since: int) -> None:
    """Makes the next deal wait for those of the `expected` seats that can still commit."""
    table, wait_ms = draft.table, draft.table.ruleset.commitment_wait_ms
    seats = sorted(seat for seat in expected if seat in table.seats and seat not in table.departures)
    if wait_ms and seats:
        draft.emit(e.CommitmentsAwaited(tuple(seats), since + wait_ms))


def contributors(table: Table) -> set[int]:
    """The seats that have committed to entropy for the next deal, or that it is waiting for."""
    seats = {seat.seat for seat in table.seats.values() if seat.commitment}
    if table.lock:
        seats |= {*table.lock.awaited, *table.lock.revealed}
    if table.commitment_wait:
        seats |= set(table.commitment_wait.seats)
    return seats


def deadline(table: Table) -> int | None:
    return table.commitment_wait.clock.deadline if table.commitment_wait and not table.pause else None


def holds_the_deal(table: Table) -> bool:
    """Whether a seat that would be dealt in is still awaited."""
    wait = table.commitment_wait
    return wait is not None and any(entrant.seat in wait.seats for entrant in table.entrants)
