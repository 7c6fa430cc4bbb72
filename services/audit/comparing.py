"""Holds a commit's records against the events that the rules give, and words the first difference."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from engine.game import DeckShuffled
from engine.messages import Event
from engine.table import events as e
from events.logreader import BadRecord
from events.record import Record
from services.audit.redeciding import read
from services.journal import codec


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
        return f"Record {record.seq} has another time than its commit was decided at."
    if isinstance(event, e.SeedCommitted) and not record.secret:
        event = replace(event, commitment=read(record, e.SeedCommitted).commitment)
    data, secret = codec.parts(event)
    if bool(secret) != bool(record.seal):
        return f"Record {record.seq} must {'' if secret else 'not '}have a sealed secret."
    if data != bytes(record.data):
        if isinstance(event, e.SeedCommitted) and read(record, e.SeedCommitted).game == event.game:
            return f"The seed of game {event.game} doesn't match its commitment."
        return f"Record {record.seq}, {record.type}, {_contrast(bytes(record.data), data)}."
    if record.secret and not bytes(record.secret).startswith(b'{"data":%b,"salt":' % secret):
        if isinstance(event, DeckShuffled):
            return "This deck isn't the one that the game's seed and entropy give."
        logged = msgspec.json.encode(msgspec.json.decode(record.secret)["data"])
        return f"The secret of record {record.seq}, {record.type}, {_contrast(logged, secret)}."
    return None


def _contrast(logged_json: bytes, decided_json: bytes) -> str:
    """Names the first field in which two values differ."""
    logged, decided, path = msgspec.json.decode(logged_json), msgspec.json.decode(decided_json), []
    while isinstance(logged, dict) and isinstance(decided, dict):
        key = next(key for key in decided | logged if _shown(logged, key) != _shown(decided, key))
        path.append(key)
        if not (isinstance(logged.get(key), dict) and isinstance(decided.get(key), dict)):
            break
        logged, decided = logged[key], decided[key]
    has, ought = _shown(logged, key)[:200], _shown(decided, key)[:200]
    return f"has {has} for {'.'.join(path)}, where the rules give {ought}"


def _shown(fields: dict[str, Any], key: str) -> str:
    return msgspec.json.encode(fields[key]).decode() if key in fields else "nothing"
