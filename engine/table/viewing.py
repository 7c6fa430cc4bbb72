"""The view of a table for a player or a spectator: the public facts, plus the viewer's own cards."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from engine.ending import Teams
from engine.game import Move
from engine.messages import Level, Status
from engine.table import hooks, naming, scheduling
from engine.table.flow import clocks, pausing
from engine.table.hosting import playing
from engine.table.house_rules.outlook import ProposalOutlook
from engine.table.house_rules.values import Book
from engine.table.labels import NO_LABELS, Labels
from engine.table.settings import Rematch, teams_of
from engine.table.state import PauseRequest, Table
from engine.table.values import Result, Seat


class SeatView(Struct, frozen=True):
    seat: int
    player: str
    name: str
    bot: Level | None
    automated: bool
    stack: int
    bank_ms: int
    deadline: int | None
    timeouts: int
    dealt_in: bool
    sitting_out: bool
    leaving: bool
    preferences: dict[str, dict[str, Any]]


class You(Struct, frozen=True):
    """Your own part of a view. `entropy_fresh`: your entropy is newer than the next game's seed."""

    seat: int
    turn: int
    hand: Sequence[str]
    legal: Sequence[Any]
    insight: Any
    entropy_fresh: bool
    committed: bool
    reveal: bool
    commitment: str | None
    """The commitment that a locked deal waits for you to reveal, or else your one for the next deal."""
    revealed: bool
    """Whether the latest game was dealt with entropy that you revealed for it."""
    missed_reveal: bool
    """Whether the latest game was dealt without the entropy that you had committed to."""
    seat_at_risk: bool
    """Whether you are on the clock, and a time-out would cost you your seat."""


class PauseView(Struct, frozen=True):
    since: int
    until: int | None
    """When the players' pause ends by itself. Null for an operator's pause."""
    status: Status
    """The table's status once it resumes."""


class PauseRequestView(Struct, frozen=True):
    """A player's request to pause the running game."""

    id: int
    seat: int
    length_ms: int
    accepted_by: Sequence[int]
    awaited: Sequence[int]
    """The seats that have yet to answer. Empty once it is declined."""
    declined_by: int | None
    """The seat that refused, or moved or left with no answer. The request shows until its asker moves."""


class View(Struct, frozen=True):
    """A table as it stood after record `seq`. `hash` is that record's, and covers the whole log up to it."""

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
    invited: Sequence[str] | None
    games: int | None
    max_buy_in: int | None
    rematch: Rematch
    rated: bool
    hosted: bool
    tournament: str | None
    entry_fee: int
    options: dict[str, Any]
    closing: bool
    escrow: int
    seats: list[SeatView]
    teams: Teams | None
    game_number: int
    to_act: list[int]
    deadline: int | None
    next_deal_at: int | None
    to_reveal: list[int]
    lock_seq: int | None
    pausable: bool
    pause: PauseView | None
    pause_request: PauseRequestView | None
    rule_book: Book | None
    proposal_outlook: Sequence[ProposalOutlook]
    state: Any
    last_result: Result | None
    you: You | None
    barred: bool
    """Whether you have no seat, and can't take one because you were kicked or barred."""


def view(table: Table, viewer: str | None, head: str, now: int, labels: Labels = NO_LABELS) -> View:
    """The table as the player with the id `viewer` sees it. Anyone without a seat is a spectator."""
    settings, game = table.settings, table.game
    first, lock = clocks.first_to_expire(table), None if table.pause else table.lock
    return View(
        id=table.id,
        game=settings.game,
        name=naming.table_name(table, labels),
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
        reveal_ms=table.reveal_ms,
        invited=None if settings.invited is UNSET else settings.invited,
        games=table.last_game,
        max_buy_in=settings.max_buy_in or None,
        rematch=settings.rematch or "auto",
        rated=settings.rated is True,
        hosted=table.is_hosted,
        tournament=table.match.tournament if table.match else None,
        entry_fee=entry_fee(table),
        options=settings.options,
        closing=table.closing is not None or (table.is_in_last_game and table.status != "closed"),
        escrow=table.escrow,
        seats=[_seat_view(table, seat, labels) for seat in table.seats.values()],
        teams=_teams(table) if table.rules.teams else None,
        game_number=game.number if game else 0,
        to_act=sorted(game.clocks) if game else [],
        deadline=first[0] if first else None,
        next_deal_at=lock.clock.deadline if lock else scheduling.latest_deal_at(table),
        to_reveal=list(lock.awaited) if lock else [],
        lock_seq=table.lock.seq if table.lock else None,
        pausable=pausing.why_players_cannot_pause(table) is None,
        pause=PauseView(table.pause.since, table.pause.until, table.pause.status) if table.pause else None,
        pause_request=_pause_request(table, game.pause_request) if game and game.pause_request else None,
        rule_book=_labelled(table.book, labels) if table.rules.rule_book else None,
        proposal_outlook=hooks.outlook_of_proposals(table),
        state=table.rules.view(game.state) if game else None,
        last_result=table.last_result and labels.result(table.last_result),
        you=you(table, viewer),
        barred=is_barred(table, viewer),
    )


def _labelled(book: Book, labels: Labels) -> Book:
    dealer = book.dealer
    return (
        replace(book, dealer=replace(dealer, name=labels.name(dealer.player, dealer.name)))
        if dealer
        else book
    )


def is_barred(table: Table, viewer: str | None) -> bool:
    return viewer in table.barred and table.seat_of(viewer) is None


def entry_fee(table: Table) -> int:
    """What the running game cost, or else what the next will, under the proposals as they stand."""
    if table.game and (table.pause or table).status == "playing":
        return table.game.entry_fee
    return hooks.at_the_next_deal(table).entry_fee


def _pause_request(table: Table, asked: PauseRequest) -> PauseRequestView:
    awaited = table.awaited_for_pause(asked) if asked.declined_by is None else []
    return PauseRequestView(
        asked.id, asked.seat, asked.length_ms, asked.accepted_by, awaited, asked.declined_by
    )


def _teams(table: Table) -> Teams:
    """The teams of the latest game. Before the first game, the teams that a full table would have."""
    return (
        table.game.teams if table.game else teams_of(table.rules, table.settings.options, range(table.size))
    )


def you(table: Table, viewer: str | None) -> You | None:
    seat = table.seat_of(viewer) if viewer else None
    if seat is None:
        return None
    game, lock, number = table.game if table.was_dealt_in(seat) else None, table.lock, seat.seat
    awaited = lock.awaited.get(number) if lock else None
    commitment = awaited or seat.commitment or None
    is_fresh = table.next_seed is not None and seat.entropy_seq > table.next_seed.seq
    return You(
        seat=number,
        turn=playing.turn_in_game(table, seat) if game else seat.since_seq,
        hand=table.rules.hand(game.state, number) if game else (),
        legal=open_moves(table, seat, game.state) if game else (),
        insight=table.rules.insight(game.state, number) if game else None,
        entropy_fresh=is_fresh or seat.next_entropy != "",
        committed=commitment is not None or (lock is not None and number in lock.revealed),
        reveal=awaited is not None and table.pause is None,
        commitment=commitment,
        revealed=game is not None and number in game.revealed,
        missed_reveal=game is not None and number in game.missed,
        seat_at_risk=game is not None and is_at_risk(table, number),
    )


def is_at_risk(table: Table, number: int) -> bool:
    is_timed = number in table.dealt.clocks and table.settings.turn_ms is not None
    return is_timed and playing.departure_at_time_out(table, number) is not None


def legal(table: Table, number: int) -> Sequence[Move]:
    seat = table.seats.get(number)
    return open_moves(table, seat, table.dealt.state) if seat and table.was_dealt_in(seat) else ()


def open_moves(table: Table, seat: Seat, state: Any) -> Sequence[Move]:
    if table.status != "playing" or table.has_left(seat.seat):
        return ()
    return table.rules.legal(state, seat.seat, seat.stack)


def _seat_view(table: Table, seat: Seat, labels: Labels) -> SeatView:
    game = table.game if table.was_dealt_in(seat) else None
    clock = game.clocks.get(seat.seat) if game else None
    return SeatView(
        seat=seat.seat,
        player=seat.player,
        name=labels.name(seat.player, seat.name),
        bot=seat.bot,
        automated=seat.automated or seat.bot is not None or labels.is_bot(seat.player),
        stack=seat.stack,
        bank_ms=game.banks_ms[seat.seat] if game else table.settings.bank_ms,
        deadline=clock.deadline if clock else None,
        timeouts=seat.timeouts,
        dealt_in=game is not None,
        sitting_out=seat.sitting_out,
        leaving=seat.seat in table.departures,
        preferences=seat.preferences,
    )
