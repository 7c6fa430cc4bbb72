"""Compares a commit's records with the events that the rules give, and describes the first difference."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET
from msgspec.json import decode, encode
from msgspec.structs import replace

from engine.game import DeckShuffled
from engine.messages import Event
from engine.table import events as e
from engine.table.values import Seed
from engine.tournament.events import TournamentRestored
from events.log.export_reader import BadRecord
from events.log.record import Record
from services.audit.verify.redeciding import UNKNOWN_SEED, read
from services.platform.commit import codec

_LONGEST_QUOTE = 200  # in characters


def compare(decided: Sequence[Event], logged: Sequence[Record], at: int) -> None:
    """Raises at the first record that isn't what the rules give."""
    for event, record in zip(decided, logged, strict=False):
        if fault := _difference(event, record, at):
            raise BadRecord(record.seq, fault)
    if len(logged) > len(decided):
        extra = logged[len(decided)]
        raise BadRecord(extra.seq, f"Record {extra.seq} is a {extra.type} that the rules don't give.")
    if len(logged) < len(decided):
        seq = logged[-1].seq + 1
        raise BadRecord(
            seq, f"The rules give {decided[len(logged)].TYPE} at record {seq}, and it isn't there."
        )


def _difference(event: Event, record: Record, at: int) -> str | None:
    if record.type != event.TYPE:
        return f"Record {record.seq} is {record.type}, where the rules give {event.TYPE}."
    if record.at != at:
        return f"Record {record.seq} is dated differently from the rest of its commit."
    if isinstance(event, e.SeedCommitted) and record.secret:
        seed = event.secret.seed if event.secret else UNKNOWN_SEED
        if seed == UNKNOWN_SEED or read(record, e.SeedCommitted).commitment != event.commitment:
            return f"The seed of game {event.game} doesn't match its commitment."
    data, secret = codec.parts(event if record.secret else _with_sealed_fields(event, record))
    if bool(secret) != bool(record.seal):
        return f"Record {record.seq} must {'' if secret else 'not '}have a sealed secret."
    if data != bytes(record.data):
        return f"Record {record.seq}, {record.type}, {_contrast(decode(record.data), decode(data))}."
    if record.secret and not bytes(record.secret).startswith(b'{"data":%b,"salt":' % secret):
        if isinstance(event, DeckShuffled):
            return "This deck isn't the one that the game's seed and entropy give."
        if isinstance(event, e.GameStarted):
            return f"Game {event.number} starts from another seed than the one that was committed to."
        contrast = _contrast(decode(record.secret)["data"], decode(secret))
        return f"The secret of record {record.seq}, {record.type}, {contrast}."
    return None


def _with_sealed_fields(event: Event, record: Record) -> Event:
    """Copies into the event the record's fields that depend on a still-sealed seed, so that they match."""
    match event:
        case e.SeedCommitted():
            return replace(event, commitment=read(record, e.SeedCommitted).commitment)
        case TournamentRestored():
            return replace(event, commitment=str(decode(record.data).get("commitment")))
        case e.GameStarted(number=1, secret=Seed(seed)) if seed == UNKNOWN_SEED:
            return replace(event, lead=read(record, e.GameStarted).lead)
    return event


def _contrast(logged: Any, decided: Any, path: str = "") -> str:
    """Names the first field in which two values differ."""
    are_lists = isinstance(logged, list) and isinstance(decided, list) and len(logged) == len(decided)
    # Only lists of objects are compared item by item. Lists of seats or cards read better whole.
    if are_lists and all(isinstance(row, dict) for row in decided):
        logged, decided = dict(enumerate(logged)), dict(enumerate(decided))
    if isinstance(logged, dict) and isinstance(decided, dict):
        for key in decided | logged:
            has, ought = logged.get(key, UNSET), decided.get(key, UNSET)
            if _shown(has) != _shown(ought):
                return _contrast(has, ought, f"{path}.{key}")
    has, ought = _shown(logged)[:_LONGEST_QUOTE], _shown(decided)[:_LONGEST_QUOTE]
    return f"has {has} for {path[1:]}, where the rules give {ought}"


def _shown(value: Any) -> str:
    return "nothing" if value is UNSET else encode(value).decode()
