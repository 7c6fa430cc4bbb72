"""Decides a logged commit afresh, from the inputs that it recorded."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from engine import registry, table
from engine.messages import Command, Commanded, Decision, Event, Order, Refusal
from engine.table import Gap, Inputs, Table, clocks, deciding, life_cycle
from engine.table import commands as c
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.settings import completed
from events.logreader import BadRecord
from events.record import Record
from services.journal import codec
from services.journal.tables import TABLES

Logged = TypeVar("Logged", bound=Event)

PUBLIC_COMMANDS = frozenset(command.TYPE for command in (*c.FOR_PLAYERS, *c.FOR_SERVICE))
UNKNOWN_SEED = ""
"""Stands in for the seed of a game still to come. It is committed to, and has no other effect yet."""


def read(record: Record, kind: type[Logged]) -> Logged:
    if record.type != kind.TYPE:
        raise BadRecord(record.seq, f"Record {record.seq} is {record.type}, where {kind.TYPE} must be.")
    try:
        event: Any = TABLES.vocabulary(None)[kind.TYPE](record.data, record.secret)
    except msgspec.ValidationError as error:
        raise BadRecord(record.seq, f"Record {record.seq} is no proper {record.type}: {error}.") from None
    return event  # type: ignore[no-any-return]


def creation(commit: Sequence[Record]) -> Decision[Table]:
    created = read(commit[0], e.TableCreated)
    game = table.evolve(None, created).rules
    try:
        # An option that was added to the game since isn't in the log, and rightly so.
        settings = replace(completed(created.settings, game), options=created.settings.options)
    except Refusal as refusal:
        raise BadRecord(1, f"No table could be made with these settings: {refusal}") from None
    return deciding.found(created.table, created.by, settings, game, _inputs(commit))


def opening(records: Sequence[Record]) -> Decision[Table]:
    """From the `game_started` at which one game's log begins. What that restates is taken on trust."""
    started = replace(read(records[0], e.GameStarted), seq=records[0].seq, at=records[0].at)
    draft = Draft(table.evolve(None, started), _inputs(records))
    game = draft.table.dealt
    if len(game.players) not in draft.table.rules.seats or game.lead not in game.players:
        raise BadRecord(started.seq, f"Record {started.seq} starts a game that these seats couldn't play.")
    life_cycle.open_game(draft)
    return Decision([started, *draft.events], draft.table)


def command(before: Table, commit: Sequence[Record]) -> Decision[Table]:
    seq, opened = commit[0].seq, read(commit[0], Commanded)
    try:
        sent = msgspec.convert(
            opened.secret or {**opened.args, "type": opened.command}, _commands(before.rules)
        )
    except msgspec.ValidationError as error:
        raise BadRecord(seq, f"Record {seq} holds no command that this table takes: {error}.") from None
    order = Order(opened.by, sent, opened.funds if isinstance(sent, c.BuyIn) else None)
    decision = table.decide(before, order, _inputs(commit))
    if isinstance(decision, Refusal):
        raise BadRecord(seq, _why_not(before, order, commit, decision))
    return decision


def _inputs(commit: Sequence[Record]) -> Inputs:
    seed, gaps = UNKNOWN_SEED, set()
    for record in commit:
        if record.type == e.SeedCommitted.TYPE and (secret := read(record, e.SeedCommitted).secret):
            seed = secret.seed
        elif record.type == e.ClockExtended.TYPE:
            extended = read(record, e.ClockExtended)
            gaps.add((extended.gap_from, extended.gap_to))
    return Inputs(commit[0].at, seed, tuple(Gap(*gap) for gap in sorted(gaps)))


@cache
def _commands(game: registry.AnyGame) -> type[Command]:
    return codec.any_command(*c.FOR_PLAYERS, *c.FOR_SERVICE, *game.moves)


def _why_not(before: Table, order: Order, commit: Sequence[Record], refusal: Refusal) -> str:
    if isinstance(order.command, c.CheckClocks) and any(r.type == e.TurnTimedOut.TYPE for r in commit):
        if first := clocks.first_to_expire(before):
            deadline, number = first
            return f"This time-out came {deadline - commit[0].at} ms early, before seat {number}'s deadline."
        return "A seat was timed out while no clock was running."
    seat = before.seat_of(order.by)
    who = f"{seat.name} (seat {seat.seat})" if seat else order.by
    return f'The rules refuse this {order.command.TYPE} by {who}: "{refusal}"'
