"""Hands control to the game's rules, and keeps the clocks in step with what they did."""

from msgspec.structs import replace

from engine import ending
from engine.game import Aside, Move
from engine.messages import GameFault, Refusal
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.flow import clocks
from engine.table.hosting.play import TablePlay, void, voiding_on_fault
from engine.table.seats import matches
from engine.table.state import Table
from engine.table.values import FORFEITED, VOIDED, Seat


def begin(draft: Draft) -> None:
    """Takes the entry fees, and makes the game's first deal."""
    rules, game = draft.table.rules, draft.table.dealt
    with voiding_on_fault(draft) as play:
        ending.require_partition(game.teams, game.players)
        for seat in game.players:
            play.charge(seat, game.entry_fee)
        rules.deal(play)
    update_clocks(draft)


def deal(draft: Draft) -> None:
    with voiding_on_fault(draft) as play:
        draft.table.rules.deal(play)
    update_clocks(draft)


def move(draft: Draft, seat: Seat, move: Move) -> None:
    table = draft.table
    if move.turn is not None and move.turn != open_turn(table, seat):
        raise Refusal("stale_turn", "The decision that this answers has passed.")
    if table.status != "playing":
        raise Refusal("no_game", "No game is being played just now.")
    if not table.was_dealt_in(seat):
        raise Refusal("not_dealt_in", "You weren't dealt into this game. You will be in the next.")
    if table.has_left(seat.seat):
        raise Refusal("leaving", "You have left this game.")
    if not isinstance(move, Aside):
        if clocks.has_expired(draft, seat.seat):
            raise TooLate("stale_turn", "Your time ran out before this move arrived.")
        draft.emit(e.TurnTaken(seat.seat, clocks.bank_left_ms(draft, seat.seat)))
    if table.ruleset.strips_moves:
        move = replace(move, id=None, turn=None)
    table.rules.decide(TablePlay(draft), seat.seat, move)
    update_clocks(draft)


class TooLate(Refusal):
    """A refusal because the mover's time-out is due but not yet in the log."""


def time_out(draft: Draft, seat: int, deadline: int) -> None:
    if clocks.is_abandoning(draft.table, seat):
        clocks.extend_idle(draft)
    departure = departure_at_time_out(draft.table, seat)
    draft.emit(e.TurnTimedOut(seat, deadline))
    with voiding_on_fault(draft) as play:
        draft.table.rules.time_out(play, seat)
    if departure:
        withdraw(draft, seat, departure)
    else:
        update_clocks(draft)


def departure_at_time_out(table: Table, seat: int) -> e.Departure | None:
    """Why the player's next time-out would cost them their seat, if it would."""
    if table.seats[seat].timeouts + 1 >= table.settings.max_timeouts or matches.is_absent(table, seat):
        return "timed_out"
    return "idle" if clocks.is_abandoning(table, seat) else None


def withdraw(draft: Draft, seat: int, reason: e.Departure) -> None:
    """Takes a player out of the game. Their seat is held until the game is settled."""
    forfeit_if_due(draft, seat, reason)
    draft.emit(e.SeatHeld(seat, reason))
    if not draft.table.lock:  # with a locked deal, `open_game` takes them out after dealing
        take_out(draft, seat)


def forfeit_if_due(draft: Draft, seat: int, reason: e.Departure) -> None:
    """Records a forfeit, if departing for this reason loses the seat its tournament match."""
    if matches.forfeits(draft.table, seat, reason):
        draft.emit(e.MatchForfeited(seat))


def take_out(draft: Draft, seat: int) -> None:
    """Tells the running game that a seat has left. The table may instead move for it, or void the game."""
    table = draft.table
    is_expelled = table.departures.get(seat) == "expelled"
    if table.status == "playing" and matches.awaits_a_first_move(table):
        draft.emit(e.StandInBegan(seat, "forfeited"))
        update_clocks(draft)
    elif is_expelled and (table.pause or table).status == "playing" and not _can_spare_a_player(table):
        void(draft)
    elif table.status == "playing":
        with voiding_on_fault(draft) as play:
            table.rules.leave(play, seat)
        update_clocks(draft)
    if seat in draft.table.dealt.clocks:
        # Closing an idle table withdraws seats until no clock is left, and would never finish.
        raise ValueError(f"{draft.table.rules.name} still waits for seat {seat}, which has left")


def _can_spare_a_player(table: Table) -> bool:
    """True if the game can go on without an expelled player: enough remain, with no teams and no pause."""
    remaining = sum(not table.has_left(seat) for seat in table.dealt.players)
    return remaining >= table.rules.seats[0] and not table.dealt.teams and not table.pause


def next_stand_in(table: Table) -> int | None:
    """A seat that is to act but whose player has left, so that the table must move for it. Or None."""
    if table.status != "playing" or not (game := table.dealt).stand_ins:
        return None
    return next((seat for seat in table.rules.to_act(game.state) if seat in game.stand_ins), None)


def stand_in(draft: Draft, seat: int) -> None:
    """Makes the default move for a seat that has left. A game that everyone has left is voided."""
    table = draft.table
    if all(map(table.has_left, table.dealt.players)):
        void(draft)
        return
    with voiding_on_fault(draft) as play:
        table.rules.time_out(play, seat)
        if draft.table is table:
            raise GameFault("its `time_out` made no move")
    update_clocks(draft)


def open_turn(table: Table, seat: Seat) -> int:
    """The `turn` number for this seat's next move. It changes with each move, so a stale one is refused."""
    return turn_in_game(table, seat) if table.was_dealt_in(seat) else seat.since_seq


def turn_in_game(table: Table, seat: Seat) -> int:
    """`open_turn` for a seat that was dealt into the latest game."""
    if (table.pause or table).status != "playing" and table.last_result:
        return table.last_result.last_seq
    return table.dealt.turns[seat.seat]


def update_clocks(draft: Draft) -> None:
    """Starts the clocks of the seats that are to act.

    If none is, starts the interval before the next deal.
    """
    table = draft.table
    if table.status != "playing":
        return
    if table.match and _enforce_forfeits(draft):
        return
    game = table.dealt
    to_act = table.rules.to_act(game.state)
    clocks.run_for(
        draft, [seat for seat in to_act if seat not in game.stand_ins] if game.stand_ins else to_act
    )
    if not to_act and game.resume_at is None:
        draft.emit(e.IntervalBegan(until=draft.now + table.settings.pause_ms))


def _enforce_forfeits(draft: Draft) -> bool:
    """Applies a tournament match's forfeits, once every player has moved or forfeited.

    It takes a forfeited seat out of the game, or ends the game if at most one side is left. Returns whether
    it did either.
    """
    table = draft.table
    forfeited = [seat for seat, reason in table.dealt.stand_ins.items() if reason == "forfeited"]
    if forfeited and not matches.awaits_a_first_move(table):
        draft.emit(e.StandInEnded(forfeited[0]))
        take_out(draft, forfeited[0])
        return True
    winners = matches.winners_by_forfeit(table)
    if winners is not None:
        TablePlay(draft).end(winners, FORFEITED if winners else VOIDED)
    return winners is not None
