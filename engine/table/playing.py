"""Hands control to the game's rules, and keeps the clocks in step with what they did."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import UNSET, UnsetType, convert

from engine import shuffle
from engine.game import Aside, Cards, Chosen, DeckShuffled, Move, Query, equal_shares
from engine.messages import Event, Refusal
from engine.table import clocks, escrow, hooks, matches
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.state import Table
from engine.table.values import VOIDED, Entrant, Result, Seat


class TablePlay:
    """The `Play` that a table offers its game."""

    __slots__ = ("_draft",)

    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    @property
    def state(self) -> Any:
        return self._draft.table.dealt.state

    @property
    def now(self) -> int:
        return self._draft.now

    def emit(self, event: Event) -> None:
        self._draft.emit(event)

    def stack(self, seat: int) -> int:
        return self._draft.table.seats[seat].stack

    def preference(self, seat: int, kind: type[Chosen]) -> Chosen | None:
        choice = self._draft.table.seats[seat].preferences.get(kind.TYPE)
        return None if choice is None else convert(choice, kind)

    def charge(self, seat: int, amount: int) -> None:
        escrow.charge(self._draft, seat, amount)

    def shuffle(self, cards: Iterable[str]) -> tuple[str, ...]:
        key, counter = self._next_draw()
        deck = shuffle.shuffled(cards, key, counter)
        self.emit(DeckShuffled(counter, len(deck), Cards(deck)))
        return deck

    def draw_lot(self, among: int) -> int:
        key, counter = self._next_draw()
        drawn = shuffle.lot(among, key, counter)
        self.emit(e.LotDrawn(counter, among, drawn))
        return drawn

    def ask_dealer(self, query: Query) -> None:
        hooks.ask(self._draft, query, self)

    def end(self, winners: Sequence[int], reason: str) -> None:
        self.emit(e.GameEnded(_result(self._draft.table, tuple(winners), reason)))

    def _next_draw(self) -> tuple[str, int]:
        game = self._draft.table.dealt
        return shuffle_key(game.seed, game.players.values()), game.draws + 1


def shuffle_key(seed: str | None, players: Iterable[Seat]) -> str:
    if seed is None:
        raise ValueError("nothing can be shuffled without the game's seed")
    return shuffle.key(seed, (player.entropy for player in players))


def deal(draft: Draft) -> None:
    draft.table.rules.deal(TablePlay(draft))
    carry_on(draft)


def move(draft: Draft, seat: Seat, move: Move) -> None:
    table = draft.table
    if move.turn is not None and move.turn != open_turn(table, seat):
        raise Refusal("stale_turn", "The decision that this answers has passed.")
    if table.status != "playing":
        raise Refusal("no_game", "No game is being played just now.")
    if not table.was_dealt_in(seat):
        raise Refusal("not_dealt_in", "You weren't dealt into this game. You will be in the next.")
    if has_left(table, seat):
        raise Refusal("leaving", "You have left this game.")
    if not isinstance(move, Aside):
        if clocks.has_expired(draft, seat.seat):
            raise TooLate("stale_turn", "Your time ran out before this move arrived.")
        draft.emit(e.TurnTaken(seat.seat, clocks.bank_left_ms(draft, seat.seat)))
    table.rules.decide(TablePlay(draft), seat.seat, move)
    carry_on(draft)


class TooLate(Refusal):
    """A refusal because the mover's time-out is due but not yet in the log."""


def time_out(draft: Draft, seat: int, deadline: int) -> None:
    if clocks.is_abandoning(draft.table, seat):
        clocks.extend_idle(draft)
    departure = departure_at_time_out(draft.table, seat)
    draft.emit(e.TurnTimedOut(seat, deadline))
    draft.table.rules.time_out(TablePlay(draft), seat)
    if departure:
        withdraw(draft, seat, departure)
    else:
        carry_on(draft)


def departure_at_time_out(table: Table, seat: int) -> e.Departure | None:
    """Why the player's next time-out would cost them their seat, if it would."""
    if table.seats[seat].timeouts + 1 >= table.settings.max_timeouts or matches.is_absent(table, seat):
        return "timed_out"
    return "idle" if clocks.is_abandoning(table, seat) else None


def withdraw(draft: Draft, seat: int, reason: e.Departure) -> None:
    """Takes a player out of the game. Their seat is held until it is settled."""
    if matches.forfeits(draft.table, seat, reason):
        draft.emit(e.MatchForfeited(seat))
    draft.emit(e.SeatHeld(seat, reason))
    if not draft.table.lock:  # or else they are dealt in first
        take_out(draft, seat)


def take_out(draft: Draft, seat: int) -> None:
    if draft.table.status == "playing":
        draft.table.rules.leave(TablePlay(draft), seat)
        carry_on(draft)
    if seat in draft.table.dealt.clocks:
        # Closing an idle table withdraws seats until no clock is left, and would never finish.
        raise ValueError(f"{draft.table.rules.name} still waits for seat {seat}, which has left")


def has_left(table: Table, seat: Seat) -> bool:
    """Whether the player is out of the game. One who was kicked plays it to its end."""
    return table.departures.get(seat.seat, "kicked") != "kicked"


def open_turn(table: Table, seat: Seat) -> int:
    """Names the decision that this seat's next move answers. No two are named alike."""
    return turn_in_game(table, seat) if table.was_dealt_in(seat) else seat.since_seq


def turn_in_game(table: Table, seat: Seat) -> int:
    """The open turn of a seat that was dealt in."""
    if (table.pause or table).status != "playing" and table.last_result:
        return table.last_result.last_seq
    return table.dealt.turns[seat.seat]


def carry_on(draft: Draft) -> None:
    """Puts those who are to act on the clock. With none, the interval before the next deal begins."""
    table = draft.table
    if table.status != "playing":
        return
    game = table.dealt
    to_act = table.rules.to_act(game.state)
    clocks.run_for(draft, to_act)
    if not to_act and game.resume_at is None:
        draft.emit(e.IntervalBegan(until=draft.now + table.settings.pause_ms))


def _result(table: Table, winners: tuple[int, ...], reason: str) -> Result:
    game = table.dealt
    won = equal_shares(table.escrow, winners)
    return Result(
        table=table.id,
        game=table.settings.game,
        number=game.number,
        winners=winners,
        reason=reason,
        escrow=table.escrow,
        players=tuple(
            Entrant(number, seat.player, seat.name, game.paid[number], won.get(number, 0))
            for number, seat in game.players.items()
        ),
        started_at=game.started_at,
        ended_at=table.at,
        seed_seq=game.seed_seq,
        first_seq=game.first_seq,
        last_seq=table.seq + 1,
        ranks=_ranks(table, winners) if table.settings.rated and reason != VOIDED else UNSET,
        tournament=table.match.tournament if table.match else UNSET,
    )


def _ranks(table: Table, winners: tuple[int, ...]) -> dict[str, int] | UnsetType:
    """Of the people who were dealt in. One who left comes last, even if the hand that they left has won."""
    ranks = {
        seat.player: 3 if has_left(table, seat) else 1 if number in winners else 2
        for number, seat in table.dealt.players.items()
        if not seat.bot
    }
    return ranks if len(ranks) > 1 else UNSET
