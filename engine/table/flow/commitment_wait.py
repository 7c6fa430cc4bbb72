"""Delays a deal until players have had a chance to commit to entropy.

That is needed before a tournament match's first deal, and after a restore. The deal waits only for seats that
are expected to commit, so a client that never commits delays nobody.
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
    """True if the next deal is waiting for a commitment from a seat that would be dealt in."""
    wait = table.commitment_wait
    return wait is not None and any(entrant.seat in wait.seats for entrant in table.entrants)
