"""Tells any event of a table in words, by passing it to the module for its topic, or to the game."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

from msgspec.structs import replace

from engine.game import DeckShuffled
from engine.messages import Commanded, Event, Private
from engine.story import Line
from engine.table import events as e
from engine.table import hooks, naming
from engine.table.evolving import evolve
from engine.table.labels import NO_LABELS, Labels
from engine.table.state import Table
from engine.table.words import clocks, fairness, games, life_cycle, money, pauses, seats
from engine.table.words.cast import Cast

_Teller = Callable[[Table, Any, Cast], Line | None]

_TELLERS: dict[type[Event], _Teller] = {
    **dict.fromkeys(hooks.EVENTS, hooks.tell),
    **dict.fromkeys(get_args(clocks.ClockEvent), clocks.tell),
    **dict.fromkeys(get_args(fairness.FairnessEvent), fairness.tell),
    **dict.fromkeys(get_args(games.GameEvent), games.tell),
    **dict.fromkeys(get_args(life_cycle.LifeCycleEvent), life_cycle.tell),
    **dict.fromkeys(get_args(money.MoneyEvent), money.tell),
    **dict.fromkeys(get_args(pauses.PauseEvent), pauses.tell),
    **dict.fromkeys(get_args(seats.SeatEvent), seats.tell),
    **dict.fromkeys(get_args(seats.DepartureEvent), seats.tell_departure),
    # Nearly every move has these three events, so each has a function that needs no `match`.
    e.TurnStarted: clocks.turn_started,
    e.TurnTaken: clocks.turn_taken,
    e.EscrowFunded: money.escrow_funded,
}
_UNTOLD = frozenset({
    Commanded, e.TurnCancelled, e.IntervalEnded, e.StandInEnded, e.MatchReported,
    e.TransferConfirmed, e.TransfersDated,
})  # fmt: skip
"""Events that are only bookkeeping, and so get no line in a story."""
DETAIL_KINDS = frozenset({"detail", "fairness"})
"""The kinds of line that matter to an auditor, but not to someone who is following the game."""
_ONLY_DETAILS = _UNTOLD | {
    e.TurnStarted, e.IntervalBegan, e.SeedCommitted, e.EntropyCommitted, e.EntropyRevealed, e.DealLocked,
    DeckShuffled,
}  # fmt: skip


def is_only_detail(table: Table, event: Event) -> bool:
    """True if all the event's lines are sure to be of `DETAIL_KINDS`. It is much quicker than `tell`."""
    if type(event) is e.TurnTaken:
        return event.bank_ms == table.dealt.banks_ms[event.seat]
    return type(event) in _ONLY_DETAILS


def known_at(seat: int | None, event: Event) -> Event:
    """The event as the player at a seat, or a spectator, saw it when it happened."""
    if getattr(event, "secret", None) is None or (isinstance(event, Private) and event.seat == seat):
        return event
    return replace(event, secret=None)


def tell(table: Table | None, event: Event, labels: Labels = NO_LABELS) -> Sequence[Line]:
    """The event in words, given the table before it. A secret is told only if the event carries it."""
    if type(event) is e.TableCreated:
        return life_cycle.created(event, naming.table_name(evolve(None, event), labels))
    if type(event) is e.GameStarted:
        return list(games.started(event, Cast({seat.seat: seat for seat in event.table.seats}, labels)))
    if table is None:
        raise ValueError(f"a table's history can't begin with {event.TYPE}")
    if type(event) in _UNTOLD:
        return []
    who = Cast(table.seats, labels)
    if teller := _TELLERS.get(type(event)):
        line = teller(table, event, who)
        return [line] if line else []
    if type(event) is e.GameEnded:
        return list(games.ended(table, event, who))
    return table.rules.tell(table.dealt.state, event, who)
