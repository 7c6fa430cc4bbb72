"""The few parts of a view that ordinary play can change. They cost much less to work out than a whole view.

Play is ordinary while a game runs, and nothing happens but its moves, time-outs and deals.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from engine.game import AnyGame, DeckShuffled
from engine.messages import Commanded, Event
from engine.table import events as e
from engine.table import scheduling, viewing
from engine.table.flow import clocks
from engine.table.state import Table

_EVENTS = frozenset({
    Commanded, e.TurnStarted, e.TurnTaken, e.TurnCancelled, e.TurnTimedOut, e.EscrowFunded, DeckShuffled,
    e.LotDrawn, e.IntervalBegan, e.IntervalEnded,
})  # fmt: skip

VIEW_FIELDS = "escrow", "to_act", "deadline", "next_deal_at", "state"
SEAT_FIELDS = "stack", "bank_ms", "deadline", "timeouts"
YOU_FIELDS = "turn", "hand", "legal", "insight", "seat_at_risk"


def covers(table: Table, events: Iterable[Event]) -> bool:
    """True if these events, which follow this state, change no fields of a view but those listed above."""
    return (
        table.status == "playing"
        and not (table.dealt.pause_request or table.book.proposals)
        and _events_of(table.rules).issuperset(map(type, events))
    )


@cache
def _events_of(game: AnyGame) -> frozenset[type]:
    return _EVENTS.union(game.events)


def public(table: Table) -> list[Any]:
    """The values of `VIEW_FIELDS`, and then those of `SEAT_FIELDS` for each taken seat."""
    game, first = table.dealt, clocks.first_to_expire(table)
    next_deal_at = None if game.clocks else scheduling.latest_deal_at(table)
    values = [
        table.escrow, sorted(game.clocks), first and first[0], next_deal_at, table.rules.view(game.state)
    ]  # fmt: skip
    for number, seat in table.seats.items():
        clock = game.clocks.get(number)
        bank_ms = game.banks_ms.get(number, table.settings.bank_ms)
        values += seat.stack, bank_ms, clock and clock.deadline, seat.timeouts
    return values


def private(table: Table, number: int) -> tuple[Any, ...]:
    """The values of `YOU_FIELDS` for a seat. It is empty for a seat that wasn't dealt in."""
    rules, game, seat = table.rules, table.dealt, table.seats[number]
    if not table.was_dealt_in(seat):
        return ()
    return (
        game.turns[number],
        rules.hand(game.state, number),
        viewing.open_moves(table, seat, game.state),
        rules.insight(game.state, number),
        number in game.clocks and viewing.is_at_risk(table, number),
    )
