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
    if not table.is_hosted:
        raise Forbidden("not_host", "Only a host can do that, and this table has none.")
    if player != table.host:
        raise Forbidden("not_host", "Only the table's host can do that.")


def require_starter(table: Table, player: str, now: int) -> None:
    """Anyone who has sat for a while may start a table that has no host, or whose host may have gone."""
    gone_ms, seat = table.ruleset.host_gone_ms, table.seat_of(player)
    if gone_ms is None or seat is None or table.has_started or table.seat_of(table.host):
        require_host(table, player)
    elif (wait_ms := table.seated_at[seat.seat] + gone_ms - now) > 0:
        lead = "That is for the host. If they don't," if table.is_hosted else "If nobody else comes,"
        raise Forbidden("not_host", f"{lead} you can start in {-(-wait_ms // 1000)} s.")
