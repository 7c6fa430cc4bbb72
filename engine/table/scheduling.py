"""What must happen as time passes: when it is due, and what it does."""

from typing import Literal

from engine.messages import TRANSFER_GRACE_MS, Due, Lane, Refusal
from engine.table import events as e
from engine.table import hooks
from engine.table.commands import CheckClocks, ConfirmReport, Deal, MoveAsStandIn, Settle
from engine.table.draft import Draft
from engine.table.flow import clocks, commitment_wait, life_cycle, pausing
from engine.table.hosting import playing
from engine.table.hosting.play import voiding_on_fault
from engine.table.seats import matches
from engine.table.state import Table

_CHECK_CLOCKS, _SETTLE, _DEAL = CheckClocks(), Settle(), Deal()

_BOT_BEATS_MS = (700, 1100, 850, 1300, 950)  # uneven, as a metronome feels like a machine


def due(table: Table) -> list[Due]:
    """The next thing due in each lane that has one."""
    dues = []
    if (at := _next_deadline(table)) is not None:
        dues.append(Due(Lane.CLOCK, at, _CHECK_CLOCKS))
    if table.status == "settling":
        dues.append(Due(Lane.CHORE, table.at, _SETTLE))
    elif (seat := playing.next_stand_in(table)) is not None:
        dues.append(Due(Lane.CHORE, table.at + _bot_delay_ms(table, seat), MoveAsStandIn()))
    elif (at := next_deal_at(table)) is not None:
        dues.append(Due(Lane.CHORE, at, _DEAL))
    if table.outbox:
        oldest = min(outgoing.sent_at for outgoing in table.outbox.values())
        dues.append(Due(Lane.TRANSFER, oldest + TRANSFER_GRACE_MS))
    elif table.owes_a_report:
        dues.append(Due(Lane.TRANSFER, table.at, ConfirmReport()))
    if bot := next_bot(table):
        dues.append(Due(Lane.BOT, bot[0]))
    return dues


def next_bot(table: Table) -> tuple[int, int] | None:
    """When a bot is next to move, and its seat."""
    first = None
    for seat, clock in table.game.clocks.items() if table.game else ():
        if table.seats[seat].bot:
            move = clock.since + _bot_delay_ms(table, seat), seat
            first = min(first, move) if first else move
    return first


def _bot_delay_ms(table: Table, seat: int) -> int:
    """How long a bot waits to move, so that people can follow. It depends on no card, so it leaks none."""
    settings = table.settings
    beat_ms = _BOT_BEATS_MS[(table.dealt.turns[seat] + seat) % len(_BOT_BEATS_MS)]
    delay_ms = beat_ms * min(settings.pause_ms, 3000) // 3000
    return delay_ms if settings.turn_ms is None else min(delay_ms, settings.turn_ms // 4)


def next_deal_at(table: Table) -> int | None:
    """When a worker is to deal. None if no deal is planned, or it is waiting for commitments or reveals."""
    return None if commitment_wait.holds_the_deal(table) else _planned_deal_at(table)


def latest_deal_at(table: Table) -> int | None:
    """When the next deal comes if nobody does anything, as players are told."""
    at = _planned_deal_at(table)
    if at is not None and commitment_wait.holds_the_deal(table):
        return max(at, commitment_wait.deadline(table) or at)
    return at


def _planned_deal_at(table: Table) -> int | None:
    at = None
    if table.lock:
        return None
    if table.status == "playing" and not table.dealt.clocks:
        at = table.dealt.resume_at
    elif table.status == "waiting" and table.next_deal_at is not None and table.entrants:
        at = table.created_at if matches.have_all_arrived(table) else table.next_deal_at
    return None if at is None else hooks.deal_at(table, at)


def deal(draft: Draft) -> None:
    at = next_deal_at(draft.table)
    if at is None or draft.now < at:
        raise Refusal("nothing_due", "No deal is due.")
    if draft.table.status == "playing":
        draft.emit(e.IntervalEnded())
        playing.deal(draft)
    else:
        life_cycle.start_game(draft)


def move_as_stand_in(draft: Draft) -> None:
    if (seat := playing.next_stand_in(draft.table)) is None:
        raise Refusal("nothing_due", "The table has no move to make.")
    clocks.extend_turns(draft)
    playing.stand_in(draft, seat)


def check_clocks(draft: Draft) -> None:
    """Extends the clocks for an outage, or else enforces the earliest deadline.

    It never does both, or enforces two, so that the events don't depend on how late the worker is.
    """
    table, reachable_at = draft.table, draft.inputs.reachable_at
    enforceable = draft.now if reachable_at is None else min(draft.now, reachable_at)
    clocks.extend_turns(draft)
    clocks.extend_entropy_waits(draft)
    hooks.extend_clocks(draft)
    if draft.table is not table:
        return
    deadline = _next_deadline(table)
    if deadline is None or deadline > enforceable:
        raise Refusal("nothing_due", "No clock has run out.")
    if table.pause:
        pausing.resume(draft)
        return
    if (turn := clocks.first_to_expire(table)) and turn[0] == deadline:
        playing.time_out(draft, seat=turn[1], deadline=deadline)
        if _is_unattended(draft.table):
            _abandon(draft, "unattended")
        return
    if hooks.deadline(table) == deadline:
        with voiding_on_fault(draft) as play:
            hooks.time_out(draft, play)
        playing.update_clocks(draft)
        return
    if table.commitment_wait and commitment_wait.deadline(table) == deadline:
        draft.emit(e.CommitmentsMissed(table.commitment_wait.seats))
        return
    if table.lock:
        life_cycle.deal_as_locked(draft, table.lock)
        return
    clocks.extend_idle(draft)
    if draft.table is table:
        _close_as_idle(draft)


def _next_deadline(table: Table) -> int | None:
    if table.pause:
        return table.pause.until
    # The idle clock waits while the table is busy with a lock, a deal or a payout of its own.
    waits_for_people = table.status == "waiting" or (
        table.status == "playing" and table.dealt.clocks and not clocks.idle_waits_for_the_game(table)
    )
    at = (table.lock.clock if table.lock else table.idle).deadline if waits_for_people else None
    if (turn := clocks.first_to_expire(table)) and (at is None or turn[0] < at):
        at = turn[0]
    if (ruling_at := hooks.deadline(table)) is not None and (at is None or ruling_at < at):
        at = ruling_at
    if (missed_at := commitment_wait.deadline(table)) is not None and (at is None or missed_at < at):
        at = missed_at
    return at


def _is_unattended(table: Table) -> bool:
    most = table.ruleset.most_unattended_timeouts
    return most is not None and table.unattended is not None and table.unattended >= most


def _close_as_idle(draft: Draft) -> None:
    table = draft.table
    if table.is_empty:
        life_cycle.close(draft, "empty")
    elif table.status == "playing" and table.ruleset.idle_spares_turns:
        if not table.closing:
            life_cycle.close(draft, "idle")
        for seat in sorted(table.dealt.clocks):  # a seat that this puts on the clock gets its own day
            if draft.table.status == "playing":
                playing.withdraw(draft, seat, "idle")
    else:
        _abandon(draft, "idle")


def _abandon(draft: Draft, reason: Literal["idle", "unattended"]) -> None:
    if not draft.table.closing:
        life_cycle.close(draft, reason)
    while draft.table.status == "playing" and draft.table.dealt.clocks:
        playing.withdraw(draft, min(draft.table.dealt.clocks), reason)
