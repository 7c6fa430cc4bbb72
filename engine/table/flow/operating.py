"""What an operator can do to any table: call a game off, remove a player, hide it or close it."""

from engine.messages import OPERATOR, Refusal
from engine.table import events as e
from engine.table.commands import Kick
from engine.table.draft import Draft
from engine.table.flow import clocks, life_cycle
from engine.table.flow.pausing import resume
from engine.table.hosting import play
from engine.table.seats import seating
from engine.table.state import Table


def void(draft: Draft) -> None:
    """Voids the running game. A paused table is resumed first, or the refunds would have to wait."""
    if draft.table.pause:
        resume(draft)
    if draft.table.status != "playing":
        raise Refusal("no_game", "No game is being played just now.")
    play.void(draft)


def kick(draft: Draft, command: Kick) -> None:
    clocks.extend_turns(draft)
    seating.kick(draft, command)


def expel(draft: Draft, player: str) -> None:
    """Takes out a banned or disqualified player. `playing.take_out` says whether their game goes on."""
    table = draft.table
    if (seat := table.seat_of(player)) is None or table.departures.get(seat.seat) == "expelled":
        raise Refusal("nothing_due", "That player has left this table.")
    if table.has_left(seat.seat):
        draft.emit(e.SeatHeld(seat.seat, "expelled"))  # so that the hand that they left can't win
    else:
        clocks.extend_turns(draft)
        if table.pause and not table.is_paused_by_operator and seat.seat in table.people_in_game:
            resume(draft)  # or the game would be voided, even if it could go on without them
        seating.give_up(draft, seat, "expelled")


def unlist(draft: Draft) -> None:
    if not draft.table.settings.listed:
        raise Refusal("no_change", "This table isn't listed.")
    draft.emit(e.TableUnlisted())


def close(draft: Draft) -> None:
    """Closes the table as its host could. Nobody can finish a paused game, so that is called off."""
    if was_paused := draft.table.pause is not None:
        resume(draft)
    else:
        clocks.extend_turns(draft)
    if not (was_paused and _is_closing_or_closed(draft.table)):
        life_cycle.close(draft, "host" if draft.table.host == OPERATOR else "operator")
    if was_paused:
        _void_any_game(draft)


def call_off(draft: Draft) -> None:
    """Voids any game and closes the table, because its tournament has been cancelled."""
    if draft.table.match is None or draft.table.status == "closed" or draft.table.closing == "cancelled":
        raise Refusal("nothing_due", "There is no match to call off.")
    if draft.table.pause:
        resume(draft)
    if not _is_closing_or_closed(draft.table):
        life_cycle.close(draft, "cancelled")
    _void_any_game(draft)


def _is_closing_or_closed(table: Table) -> bool:
    return table.closing is not None or table.status == "closed"


def _void_any_game(draft: Draft) -> None:
    if lock := draft.table.lock:
        life_cycle.deal_as_locked(draft, lock)  # so that the log shows which cards were called off
    if draft.table.status == "playing":
        void(draft)
