"""Runs the rules again on a logged commit's command and inputs, to get the events that it should hold."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from engine import table
from engine.game import AnyGame, Preference
from engine.messages import Command, Commanded, Decision, Event, Order, Refusal
from engine.table import Gap, Inputs, Table, deciding, retired, versions
from engine.table import commands as c
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.flow import clocks, life_cycle
from engine.table.hosting import registry
from engine.table.house_rules.events import RulingExtended
from engine.table.settings import completed
from events.log.export_reader import BadRecord, Inconclusive
from events.log.record import Record
from services.platform.commit import codec
from services.platform.commit.tables import TABLES

Logged = TypeVar("Logged", bound=Event)

_Extension = e.ClockExtended | e.CommitmentWaitExtended | e.RevealExtended | RulingExtended
EXTENSIONS: dict[str, type[_Extension]] = {kind.TYPE: kind for kind in get_args(_Extension)}
"""The events that extend a deadline after an outage, by type."""

UNKNOWN_SEED = ""
"""Stands in for a seed that is still sealed."""

_SEED = re.compile("[0-9a-f]{64}")


def read(record: Record, kind: type[Logged]) -> Logged:
    if record.type != kind.TYPE:
        raise BadRecord(record.seq, f"Record {record.seq} is {record.type}, where {kind.TYPE} must be.")
    try:
        event: Any = TABLES.vocabulary(None)[kind.TYPE](record.data, record.secret)
    except msgspec.ValidationError as error:
        raise BadRecord(record.seq, f"Record {record.seq} is no proper {record.type}: {error}.") from None
    return event  # type: ignore[no-any-return]


def require_known_versions(first: Record) -> None:
    """Checks the versions in a log's first record, and nothing else: later rules may add fields to it."""
    match msgspec.json.decode(first.data):
        case {"format": int(format)} if format not in versions.FORMATS:
            versions.require_format(format)
        case {"version": int(rules), "game_version": int(version), "settings": {"game": str(game)}} | {
            "version": int(version),
            "table": {"version": int(rules), "settings": {"game": str(game)}},
        }:
            versions.ruleset(rules)
            registry.version(game, version)


def needs_a_sealed_move(before: Table, commit: Sequence[Record]) -> bool:
    """True if the commit's command is a move that is still sealed. A preference is public, so it never is."""
    if before.status != "playing" or commit[0].secret or not commit[0].seal:
        return False
    sent = read(commit[0], Commanded).command
    return any(sent == move.TYPE and not issubclass(move, Preference) for move in before.rules.moves)


def creation(commit: Sequence[Record]) -> Decision[Table]:
    require_known_versions(commit[0])
    created = read(commit[0], e.TableCreated)
    game = table.evolve(None, created).rules
    try:
        # The log rightly lacks any option that was added to the game after the table was created.
        settings = replace(completed(created.settings, game), options=created.settings.options)
    except Refusal as refusal:
        raise BadRecord(1, f"No table could be made with these settings: {refusal}") from None
    expected = replace(created, command=deciding.CREATE_TABLE, at=commit[0].at, settings=settings)
    return deciding.first_commit(expected, _inputs(commit))


def opening(records: Sequence[Record]) -> Decision[Table]:
    """Decides from the `game_started` that begins one game's log. Its snapshot of the table is trusted."""
    started = replace(read(records[0], e.GameStarted), seq=records[0].seq, at=records[0].at)
    if started.secret is None or not _SEED.fullmatch(started.secret.seed):
        raise Inconclusive(started.seq, f"Record {started.seq} doesn't show the seed of a game that is over.")
    draft = Draft(table.evolve(None, started), _inputs(records))
    game = draft.table.dealt
    if len(game.players) not in draft.table.rules.seats or game.lead not in game.players:
        raise BadRecord(started.seq, f"Record {started.seq} starts a game that these seats couldn't play.")
    life_cycle.open_game(draft)
    return Decision([started, *draft.events], draft.table)


def command(before: Table, commit: Sequence[Record]) -> Decision[Table]:
    seq, opened = commit[0].seq, read(commit[0], Commanded)
    try:
        sent = msgspec.convert(opened.secret or _in_public(opened, commit), _commands(before.rules))
    except msgspec.ValidationError as error:
        raise Inconclusive(seq, f"Record {seq} holds no command that this table takes: {error}.") from None
    order = Order(opened.by, sent, opened.funds if isinstance(sent, c.BuyIn) else None)
    decision = table.decide(before, order, _inputs(commit))
    if isinstance(decision, Refusal):
        raise BadRecord(seq, _why_not(before, order, commit, decision))
    return decision


def _in_public(opened: Commanded, commit: Sequence[Record]) -> dict[str, Any]:
    """Rebuilds a command from the commit's public data, for when its secret is sealed or it has none."""
    preferences = (read(record, e.PreferenceSet) for record in commit if record.type == e.PreferenceSet.TYPE)
    # A ruling may set other preferences in the same commit.
    chosen = (one.choice for one in preferences if one.name == opened.command)
    return {**next(chosen, opened.args), "type": opened.command}


def _inputs(commit: Sequence[Record]) -> Inputs:
    # Clock extensions always come first in a commit.
    extensions = takewhile(lambda record: record.type in EXTENSIONS, commit[1:])
    gaps = {(x.gap_from, x.gap_to) for x in (read(record, EXTENSIONS[record.type]) for record in extensions)}
    return Inputs(
        commit[0].at, promised_seed(commit, e.SeedCommitted), tuple(Gap(*gap) for gap in sorted(gaps))
    )


def promised_seed(commit: Sequence[Record], kind: type[Event]) -> str:
    """The seed in the commit's record of this kind. A malformed one counts as unknown, and so won't match."""
    for record in commit:
        if record.type == kind.TYPE:
            match msgspec.json.decode(record.secret or b"null"):
                case {"data": {"seed": str(seed)}} if _SEED.fullmatch(seed):
                    return seed
            break
    return UNKNOWN_SEED


@cache
def _commands(game: AnyGame) -> type[Command]:
    return codec.any_command(*retired.LOGGED, *game.moves)


def _why_not(before: Table, order: Order, commit: Sequence[Record], refusal: Refusal) -> str:
    if isinstance(order.command, c.CheckClocks) and any(r.type == e.TurnTimedOut.TYPE for r in commit):
        if first := clocks.first_to_expire(before):
            deadline, number = first
            return f"This time-out came {deadline - commit[0].at} ms early, before seat {number}'s deadline."
        return "A seat was timed out while no clock was running."
    seat = before.seat_of(order.by)
    who = f"{seat.name or seat.player} (seat {seat.seat})" if seat else order.by
    return f'The rules refuse this {order.command.TYPE} by {who}: "{refusal}"'
