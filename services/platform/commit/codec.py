"""Turns events into the parts of records, and back."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from engine.messages import Command, Event, UnknownVersion
from events.log.record import Record, canonical

Secret = TypeVar("Secret")

Reader = Callable[[Raw, Raw], Event]
Vocabulary = Mapping[str, Reader]
"""A reader for each type of record that may come next in a stream."""


class _Opened(Struct, Generic[Secret]):
    data: Secret


def parts(event: Event) -> tuple[bytes, bytes]:
    """The event's public data and its secret, if any, as canonical JSON."""
    secret = getattr(event, "secret", None)
    if secret is None:
        return canonical(event), b""
    return canonical(replace(event, secret=None)), canonical(secret)


def any_command(*commands: type[Command]) -> type[Command]:
    """The union of these commands, which msgspec tells apart by `type`."""
    return reduce(or_, commands)


def vocabulary(events: Iterable[type[Event]]) -> Vocabulary:
    readers: dict[str, Reader] = {}
    for event in events:
        if event.TYPE in readers:
            raise ValueError(f"two events are named {event.TYPE}")
        readers[event.TYPE] = _reader(event)
    return readers


def read(readers: Vocabulary, record: Record, secret: Raw) -> Event:
    try:
        reader = readers[record.type]
    except KeyError:
        raise UnknownVersion(f"record {record.seq} has the unknown type {record.type!r}") from None
    try:
        return reader(record.data, secret)
    except msgspec.ValidationError as error:
        raise UnknownVersion(
            f"record {record.seq} is no {record.type} that this version knows: {error}"
        ) from None


def _reader(event: type[Event]) -> Reader:
    read_public = msgspec.json.Decoder(event).decode
    secret_type: Any = next((f.type for f in msgspec.structs.fields(event) if f.name == "secret"), None)
    if secret_type is None:
        return lambda data, _: read_public(data)
    read_secret = msgspec.json.Decoder(_Opened[secret_type]).decode

    def read_both(data: Raw, secret: Raw) -> Event:
        public = read_public(data)
        return replace(public, secret=read_secret(secret).data) if secret else public

    return read_both
