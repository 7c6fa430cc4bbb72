"""What someone at or around a table may know, built up from public facts and their own cards."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from engine.game import Move
from engine.messages import Level, Status
from engine.table import clocks, playing, scheduling
from engine.table.house_rules.values import Book
from engine.table.state import Table
from engine.table.values import Result, Seat


class SeatView(Struct, frozen=True):
    seat: int
    player: str
    name: str
    bot: Level | None
    stack: int
    bank_ms: int
    deadline: int | None
    timeouts: int
    dealt_in: bool
    sitting_out: bool
    leaving: bool
    preferences: dict[str, dict[str, Any]]


class You(Struct, frozen=True):
    """Your own part of a view. `entropy_fresh`: you set entropy after the next seed was committed to."""

    seat: int
    turn: int
    hand: Sequence[str]
    legal: Sequence[Any]
    insight: Any
    entropy_fresh: bool
    committed: bool
    reveal: bool
    commitment: str | None
    """The one that a locked deal waits for, or else the one for the next."""
    missed_reveal: bool
    """Whether the latest game was dealt without the entropy that you had committed to."""


class View(Struct, frozen=True):
    """A table after record `seq`, whose `hash` is a receipt for everything up to it."""

    id: str
    game: str
    name: str
    status: Status
    seq: int
    hash: str
    now: int
    created_at: int
    host: str | None
    max_seats: int
    listed: bool
    exhibition: bool
    turn_ms: int | None
    bank_ms: int
    pause_ms: int
    max_timeouts: int
    reveal_ms: int
    options: dict[str, Any]
    closing: bool
    escrow: int
    seats: list[SeatView]
    game_number: int
    to_act: list[int]
    deadline: int | None
    next_deal_at: int | None
    to_reveal: list[int]
    rule_book: Book | None
    state: Any
    last_result: Result | None
    you: You | None


def view(table: Table, viewer: str | None, head: str, now: int) -> View:
    """The table as the player with the id `viewer` sees it. Anyone without a seat is a spectator."""
    settings, game = table.settings, table.game
    first, lock = clocks.first_to_expire(table), None if table.pause else table.lock
    return View(
        id=table.id,
        game=settings.game,
        name=settings.name or "",
        status=table.status,
        seq=table.seq,
        hash=head,
        now=now,
        created_at=table.created_at,
        host=table.host,
        max_seats=table.size,
        listed=settings.listed,
        exhibition=table.exhibition,
        turn_ms=settings.turn_ms,
        bank_ms=settings.bank_ms,
        pause_ms=settings.pause_ms,
        max_timeouts=settings.max_timeouts,
        reveal_ms=settings.reveal_time_ms,
        options=settings.options,
        closing=table.closing is not None,
        escrow=table.escrow,
        seats=[_seat_view(table, seat) for seat in table.seats.values()],
        game_number=game.number if game else 0,
        to_act=sorted(game.clocks) if game else [],
        deadline=first[0] if first else None,
        next_deal_at=lock.clock.deadline if lock else scheduling.next_deal_at(table),
        to_reveal=list(lock.awaited) if lock else [],
        rule_book=table.book if table.rules.rule_book else None,
        state=table.rules.view(game.state) if game else None,
        last_result=table.last_result,
        you=you(table, viewer),
    )


def you(table: Table, viewer: str | None) -> You | None:
    seat = table.seat_of(viewer) if viewer else None
    if seat is None:
        return None
    if table.game is None or not table.was_dealt_in(seat):
        return You(seat.seat, playing.open_turn(table, seat), (), (), None, *_entropy_of(table, seat), False)
    rules, state, turn = table.rules, table.game.state, playing.turn_in_game(table, seat)
    hand, insight = rules.hand(state, seat.seat), rules.insight(state, seat.seat)
    moves, missed = _open_moves(table, seat, state), seat.seat in table.game.missed
    return You(seat.seat, turn, hand, moves, insight, *_entropy_of(table, seat), missed)


def _entropy_of(table: Table, seat: Seat) -> tuple[bool, bool, bool, str | None]:
    """The fields of `You` from `entropy_fresh` to `commitment`."""
    fresh = table.next_seed is not None and (
        seat.entropy_seq > table.next_seed.seq or seat.next_entropy != ""
    )
    if table.lock is None:
        return fresh, seat.commitment != "", False, seat.commitment or None
    awaited = table.lock.awaited.get(seat.seat)
    committed = bool(awaited or seat.commitment or seat.seat in table.lock.revealed)
    return fresh, committed, bool(awaited and not table.pause), awaited or seat.commitment or None


def legal(table: Table, number: int) -> Sequence[Move]:
    seat = table.seats.get(number)
    return _open_moves(table, seat, table.dealt.state) if seat and table.was_dealt_in(seat) else ()


def _open_moves(table: Table, seat: Seat, state: Any) -> Sequence[Move]:
    if table.status != "playing" or playing.has_left(table, seat):
        return ()
    return table.rules.legal(state, seat.seat, seat.stack)


def _seat_view(table: Table, seat: Seat) -> SeatView:
    game = table.game if table.was_dealt_in(seat) else None
    clock = game.clocks.get(seat.seat) if game else None
    return SeatView(
        seat=seat.seat,
        player=seat.player,
        name=seat.name,
        bot=seat.bot,
        stack=seat.stack,
        bank_ms=game.banks_ms[seat.seat] if game else table.settings.bank_ms,
        deadline=clock.deadline if clock else None,
        timeouts=seat.timeouts,
        dealt_in=game is not None,
        sitting_out=seat.sitting_out,
        leaving=seat.seat in table.departures,
        preferences=seat.preferences,
    )
