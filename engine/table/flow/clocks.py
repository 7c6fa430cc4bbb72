"""Turn clocks, time banks, and what outages do to them."""

from collections.abc import Iterator, Sequence

from engine.table import events as e
from engine.table.draft import Draft, Gap
from engine.table.state import Table
from engine.table.values import Clock

LONGEST_FORGIVEN_GAP_MS = 2000
"""A silence up to this long is ordinary lag, and extends nothing."""


def first_to_expire(table: Table) -> tuple[int, int] | None:
    """The earliest turn deadline and its seat, or None if no turn clock is running."""
    first = None
    for seat, clock in table.game.clocks.items() if table.game else ():
        if clock.deadline is not None and (first is None or (clock.deadline, seat) < first):
            first = clock.deadline, seat
    return first


def has_expired(draft: Draft, seat: int) -> bool:
    clock = draft.table.dealt.clocks.get(seat)
    return clock is not None and clock.deadline is not None and clock.deadline <= draft.now


def is_idle(draft: Draft) -> bool:
    deadline = draft.table.idle.deadline
    return deadline is not None and deadline <= draft.now


def idle_waits_for_the_game(table: Table) -> bool:
    """True if the idle clock can't end a running game, so that nobody loses before their own deadline."""
    return table.ruleset.idle_spares_turns and table.settings.turn_ms is not None


def is_abandoning(table: Table, seat: int) -> bool:
    """True if the idle deadline passed before this seat's turn began. A time-out then removes the player."""
    clock, idle_at = table.dealt.clocks.get(seat), table.idle.deadline
    return idle_waits_for_the_game(table) and bool(clock and idle_at and idle_at <= clock.since)


def bank_left_ms(draft: Draft, seat: int) -> int:
    """What is left of a seat's time bank. A turn draws on the bank only once `turn_ms` is spent."""
    game = draft.table.dealt
    clock = game.clocks.get(seat)
    if clock is None or clock.deadline is None:
        return game.banks_ms[seat]
    return max(0, min(game.banks_ms[seat], clock.deadline - draft.now))


def run_for(draft: Draft, to_act: Sequence[int]) -> None:
    """Puts exactly these seats on the clock. One that is there already keeps its deadline."""
    game, turn_ms = draft.table.dealt, draft.table.settings.turn_ms
    for seat in game.clocks:
        if seat not in to_act:
            draft.emit(e.TurnCancelled(seat, bank_left_ms(draft, seat)))
    for seat in to_act:
        if seat not in game.clocks:
            runs_from = max(draft.now, game.excused[seat]) if seat in game.excused else draft.now
            deadline = None if turn_ms is None else runs_from + turn_ms + game.banks_ms[seat]
            draft.emit(e.TurnStarted(seat, deadline))


def extend_turns(draft: Draft) -> None:
    if draft.inputs.gaps and draft.table.game:
        for seat, clock in draft.table.game.clocks.items():
            _extend(draft, seat, clock)


def extend_entropy_waits(draft: Draft) -> None:
    """Extends the next deal's wait for commitments, or for reveals."""
    if draft.table.pause:
        return
    if wait := draft.table.commitment_wait:
        for gap, deadline in extensions(draft, wait.clock):
            draft.emit(e.CommitmentWaitExtended(gap.start, gap.end, deadline))
    if lock := draft.table.lock:
        for gap, deadline in extensions(draft, lock.clock):
            draft.emit(e.RevealExtended(gap.start, gap.end, deadline))


def extend_idle(draft: Draft) -> None:
    _extend(draft, None, draft.table.idle)


def _extend(draft: Draft, seat: int | None, clock: Clock) -> None:
    for gap, deadline in extensions(draft, clock):
        draft.emit(e.ClockExtended(seat, gap.start, gap.end, deadline))


def extensions(draft: Draft, clock: Clock) -> Iterator[tuple[Gap, int]]:
    """Yields each outage that this clock hasn't been extended for, with the deadline once it has been."""
    since, deadline = clock.since, clock.deadline
    for gap in draft.inputs.gaps:
        if deadline is not None and since < gap.end and gap.start < deadline and _is_outage(gap, draft.now):
            since, deadline = gap.end, deadline + gap.end - max(gap.start, since)
            yield gap, deadline


def _is_outage(gap: Gap, now: int) -> bool:
    return gap.end - gap.start > LONGEST_FORGIVEN_GAP_MS and gap.end <= now
