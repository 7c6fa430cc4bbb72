"""Replays a log offline: as a story, or as the view after one record."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import NamedTuple

from engine import table
from engine.messages import Event, Private, UnknownVersion
from engine.story import Line
from engine.table import Table
from engine.table import events as e
from engine.table.labels import Labels
from engine.table.viewing import View
from engine.table.words.story import known_at, tell
from events.log.export_format import Header
from events.log.export_reader import BadRecord, Unreadable
from events.log.record import Record
from services.platform.commit import codec
from services.platform.commit.tables import TABLES


class NotInLog(Exception):
    """A seat, record or game that was asked for and isn't in the log. The message says what the log has."""


class _FoldedRecord(NamedTuple):
    record: Record
    event: Event
    before: Table | None
    after: Table


def story(header: Header, records: Iterable[Record], seat: int | None) -> Iterator[tuple[Record, Line]]:
    """Tells the log in words: only what the seat's player knew at the time, or with no seat, everything."""
    # The story of game 1 includes everything from the table's creation.
    begun, seated, labels = header.game in (None, 1), False, Labels.of_names(header.names)
    for record, event, before, after in _steps(header, records):
        if seat is not None and seat >= after.size:
            raise NotInLog(f"There is no seat {seat}: this table has seats 0 to {after.size - 1}.")
        if header.game is not None and isinstance(event, e.GameStarted):
            begun = event.number == header.game
        seated = seated or (begun and seat in after.seats)
        if _belongs_to_the_story(event, header.game, begun):
            try:
                lines = tell(before, event if seat is None else known_at(seat, event), labels)
            except Exception as error:
                raise _nonsense(record, error) from None
            for line in lines:
                yield record, line
    if not begun:
        raise NotInLog(f"The log doesn't end with game {header.game}, which its header names.")
    if seat is not None and not seated:
        raise NotInLog(f"Nobody sits at seat {seat} in this story, so it was told as a spectator saw it.")


def _belongs_to_the_story(event: Event, game: int | None, begun: bool) -> bool:
    """Until the chosen game has begun, only its seed's commitments and any restores are told."""
    if isinstance(event, e.SeedCommitted):
        return game in (None, event.game)
    return begun or isinstance(event, e.TableRestored)


def view(header: Header, records: Iterable[Record], seq: int, seat: int | None) -> View:
    """What a seat, or else a spectator, saw after record `seq`. Reads no further than that."""
    first, sealed = header.start.seq + 1, False
    if not first <= seq <= header.head.seq:
        raise NotInLog(f"There is no record {seq}: this log has records {first} to {header.head.seq}.")
    for record, event, _, state in _steps(header, records):
        if record.seq > seq:
            raise NotInLog(f"This log doesn't describe its table until record {record.seq}.")
        if isinstance(event, e.GameStarted):
            sealed = False
        elif isinstance(event, Private) and event.seat == seat and record.seal and not record.secret:
            sealed = True
        if record.seq == seq:
            return _seen(state, record, seat, sealed, Labels.of_names(header.names))
    raise NotInLog(f"The log stops before record {seq}.")


def _seen(state: Table, record: Record, seat: int | None, sealed: bool, labels: Labels) -> View:
    if seat is not None and seat not in state.seats:
        raise NotInLog(f"Nobody sits at seat {seat} after record {record.seq}.")
    if sealed:
        raise NotInLog(
            f"Seat {seat}'s cards are sealed here. Export with that player's token, or after the game."
        )
    try:
        return table.view(
            state, None if seat is None else state.seats[seat].player, record.hash, state.at, labels
        )
    except Exception as error:
        raise _nonsense(record, error) from None


def _steps(header: Header, records: Iterable[Record]) -> Iterator[_FoldedRecord]:
    """Folds the log, record by record.

    The log of one game begins in mid-history, so folding starts at the snapshot in its first `game_started`.
    """
    if header.start.seq:
        records = dropwhile(lambda record: record.type != e.GameStarted.TYPE, records)
    before = None
    for record in records:
        try:
            event = codec.read(TABLES.vocabulary(before), record, record.secret)
        except Exception as error:
            raise _nonsense(record, error) from None
        try:
            after = table.evolve(before, event)
        except UnknownVersion as error:
            raise Unreadable(f"{error}; {error.advice}") from None
        except Exception as error:
            raise _nonsense(record, error) from None
        if after.id != header.table:
            raise BadRecord(record.seq, f"Record {record.seq} is of another table than the header names.")
        yield _FoldedRecord(record, event, before, after)
        before = after
    if before is None:
        raise NotInLog("The log has no record of a table being made or a game starting.")


def _nonsense(record: Record, error: Exception) -> BadRecord:
    """The error for a record that can't be folded.

    Folding trusts its events, so a forger who recomputed the hashes can make it fail in any way.
    """
    cause = f"{type(error).__name__}: {error}"
    return BadRecord(
        record.seq, f"Record {record.seq}, {record.type}, makes no sense at this table ({cause})."
    )
