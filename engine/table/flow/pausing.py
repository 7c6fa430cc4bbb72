"""Pausing a table and resuming it, whether an operator does so or its players agree to.

Players pause a running game for an agreed time. Anyone may end that pause early, but the others may be away.
So they are excused until the agreed time: their clocks run from then, unless they move sooner.
"""

from engine.messages import Refusal
from engine.table import events as e
from engine.table import hooks
from engine.table.draft import Draft
from engine.table.flow import clocks, life_cycle
from engine.table.state import PauseRequest, Table
from engine.table.values import Seat

SLOW_TURN_MS = 60 * 60_000
"""The shortest turn at which a table is slow enough for its players to pause it."""


def pause(draft: Draft) -> None:
    """Begins an operator's pause. It replaces any pause of the players', so that they can't end it."""
    if draft.table.is_paused_by_operator:
        raise Refusal("no_change", "This table is paused already.")
    if draft.table.pause:
        resume(draft)
    _extend_every_clock(draft)
    draft.emit(e.TablePaused())


def resume(draft: Draft, seat: int | None = None) -> None:
    if draft.table.pause is None:
        raise Refusal("no_change", "This table isn't paused.")
    draft.emit(e.TableResumed(draft.now - draft.table.pause.since, seat))
    life_cycle.finish_cancelled_deal(draft)


def why_players_cannot_pause(table: Table) -> str | None:
    """Why this table's players can never pause it, or None if they can."""
    turn_ms = table.settings.turn_ms
    if turn_ms is not None and turn_ms < SLOW_TURN_MS:
        return "Only a table with an hour or more for a move, or with no timer, can be paused."
    if table.match:
        return "A tournament's table can't be paused, since the whole round would wait for it."
    if not table.ruleset.takes_agreements:
        return "This table was made under older rules, which let only an operator pause it."
    return None


def request(draft: Draft, seat: Seat, length_ms: int) -> None:
    table = draft.table
    if reason := why_players_cannot_pause(table):
        raise Refusal("cannot_pause", reason)
    _require_in_game(table, seat)
    _require_nobody_waiting(table)
    if table.open_pause_request:
        raise Refusal("pause_requested", "A pause has been asked for already. Accept or decline that first.")
    _extend_every_clock(draft)
    draft.emit(e.PauseRequested(seat.seat, length_ms))
    _pause_if_agreed(draft)


def accept(draft: Draft, seat: Seat, id: int) -> None:
    if seat.seat not in draft.table.awaited_for_pause(_open_request(draft.table, seat, id)):
        raise Refusal("no_change", "You have agreed to this pause already.")
    _require_nobody_waiting(draft.table)
    _extend_every_clock(draft)
    draft.emit(e.PauseAccepted(seat.seat))
    _pause_if_agreed(draft)


def decline(draft: Draft, seat: Seat, id: int) -> None:
    _open_request(draft.table, seat, id)
    draft.emit(e.PauseDeclined(seat.seat))


def end(draft: Draft, seat: Seat) -> None:
    if draft.table.pause:
        _require_in_game(draft.table, seat)
    resume(draft, seat.seat)


def before_leaving(draft: Draft, seat: Seat) -> None:
    """Ends the players' pause if one of them leaves, since a paused game can't take a player out."""
    if draft.table.pause and seat.seat in draft.table.people_in_game:
        resume(draft, seat.seat)


def _require_nobody_waiting(table: Table) -> None:
    """A pause would keep the stack of someone who has left and has no say, and could be renewed for ever."""
    if any(table.has_left(one.seat) for one in table.people):
        raise Refusal(
            "cannot_pause", "A player has left, and gets their stack back only once this game is over."
        )


def _pause_if_agreed(draft: Draft) -> None:
    if (asked := draft.table.open_pause_request) and not draft.table.awaited_for_pause(asked):
        draft.emit(e.TablePaused(until=draft.now + asked.length_ms))


def _extend_every_clock(draft: Draft) -> None:
    """Resuming restarts every clock and so forgets earlier outages. This extends the clocks for those."""
    clocks.extend_turns(draft)
    clocks.extend_entropy_waits(draft)
    clocks.extend_idle(draft)
    hooks.extend_clocks(draft)


def _open_request(table: Table, seat: Seat, id: int) -> PauseRequest:
    asked = table.open_pause_request
    if asked is None or asked.id != id:
        raise Refusal("no_such_request", "That request for a pause isn't open.")
    _require_in_game(table, seat)
    return asked


def _require_in_game(table: Table, seat: Seat) -> None:
    if table.status not in ("playing", "paused"):
        raise Refusal("no_game", "Only a running game can be paused. Between games, you can sit out.")
    if not table.was_dealt_in(seat):
        raise Refusal("not_dealt_in", "A pause is for the players of this game to decide.")
    if table.has_left(seat.seat):
        raise Refusal("leaving", "You have left this game.")
