"""Checks of who may send a command. Each raises the refusal."""

from engine.messages import Forbidden, Refusal
from engine.table.state import Table
from engine.table.values import Seat


def seated(table: Table, player: str) -> Seat:
    seat = table.seat_of(player)
    if seat is None:
        raise Refusal("not_seated", "You have no seat at this table.")
    return seat


def staying(table: Table, player: str) -> Seat:
    seat = seated(table, player)
    if seat.seat in table.departures:
        raise Refusal("leaving", "You are leaving this table once the game is settled.")
    return seat


def require_host(table: Table, player: str) -> None:
    if player != table.host:
        raise Forbidden("not_host", "Only the table's host can do that.")


def require_starter(table: Table, player: str, now: int) -> None:
    """A host with no seat may have gone, and the table mustn't wait for them for ever."""
    gone_ms = table.ruleset.host_gone_ms
    if gone_ms is None or table.seat_of(table.host) or not table.seat_of(player):
        require_host(table, player)
    elif (wait_ms := table.idle.since + gone_ms - now) > 0:
        raise Forbidden(
            "not_host", f"That is for the host. If they don't, you can in {-(-wait_ms // 1000)} s."
        )
