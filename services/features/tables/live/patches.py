"""JSON Patch (RFC 6902) between two views. Operations are returned as encoded JSON.

The table's own parts are compared field by field. Whatever a game puts in them is compared as JSON, which is
exact however it is encoded.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import compress
from operator import ne
from typing import Any, TypeVar

from msgspec import Raw, Struct, json
from msgspec.structs import astuple

from engine.table.viewing import SeatView, View, You
from services.platform.http.json_io import encode

Part = TypeVar("Part", View, SeatView, You)

_OPERATION_BYTES = 48
_SMALL_BYTES = 160  # smaller values are replaced whole, since comparing their parts saves little
_REPLACE = b'{"op":"replace","path":"%b","value":%b}'

_open = json.Decoder(dict[str, Raw] | list[Raw] | str | float | bool | None).decode


_SCALARS = frozenset({int, str, bool, type(None)})


def of_part(old: Part | None, new: Part | None, path: bytes = b"") -> list[bytes]:
    if old is None or new is None:
        return [] if old is new else [replacing(path, encode(new))]
    return of_values(_paths(type(new), path), astuple(old), astuple(new))


def of_values(paths: Sequence[bytes], old: Sequence[Any], new: Sequence[Any]) -> list[bytes]:
    """The operations for those of these paths whose values have changed."""
    operations = []
    for place, now in enumerate(new):
        if (was := old[place]) is now:
            continue
        path = paths[place]
        if type(now) in _SCALARS:
            if was != now or type(was) is not type(now):
                operations.append(_REPLACE % (path, encode(now)))
        elif path == b"/seats" and len(was) == len(now):
            operations += _of_seats(was, now)
        elif (was := encode(was)) != (now := encode(now)):
            operations += between(was, now, path)
    return operations


@cache
def _paths(part: type[Struct], parent: bytes) -> list[bytes]:
    return [b"%b/%b" % (parent, name.encode()) for name in part.__struct_fields__]


def _of_seats(was: list[SeatView], now: list[SeatView]) -> list[bytes]:
    operations = []
    for place, (old, new) in enumerate(zip(was, now, strict=True)):
        if old != new or old.preferences is not new.preferences:
            operations += of_part(old, new, b"/seats/%d" % place)
    return operations


def between(old: bytes | Raw, new: bytes | Raw, path: bytes) -> list[bytes]:
    """The operations that turn the JSON `old` at `path` into `new`."""
    if len(new) > _SMALL_BYTES and len(old) > _SMALL_BYTES:
        was, now = _open(old), _open(new)
        if isinstance(was, dict) and isinstance(now, dict):
            operations = _in_object(was, now, path)
        elif isinstance(was, list) and isinstance(now, list):
            operations = _in_array(was, now, path)
        else:
            return [replacing(path, new)]
        if sum(map(len, operations)) < len(new) + _OPERATION_BYTES:
            return operations
    return [replacing(path, new)]


def replacing(path: bytes, value: bytes | Raw) -> bytes:
    return _REPLACE % (path, value)


def _in_object(was: dict[str, Raw], now: dict[str, Raw], path: bytes) -> list[bytes]:
    operations = []
    for key in compress(now, map(ne, now.values(), map(was.get, now))):
        if key in was:
            operations += between(was[key], now[key], path + _step(key))
        else:
            operations.append(_adding(path + _step(key), now[key]))
    if was.keys() != now.keys():
        operations += [_removing(path + _step(key)) for key in was if key not in now]
    return operations


def _in_array(was: list[Raw], now: list[Raw], path: bytes) -> list[bytes]:
    operations = []
    for place, (old, value) in enumerate(zip(was, now, strict=False)):
        if old != value:
            operations += between(old, value, b"%b/%d" % (path, place))
    if len(was) != len(now):
        operations += [_adding(path + b"/-", value) for value in now[len(was) :]]
        operations += [_removing(b"%b/%d" % (path, len(now)))] * (len(was) - len(now))
    return operations


def _adding(path: bytes, value: Raw) -> bytes:
    return b'{"op":"add","path":"%b","value":%b}' % (path, value)


def _removing(path: bytes) -> bytes:
    return b'{"op":"remove","path":"%b"}' % path


@lru_cache(maxsize=1024)
def _step(key: str) -> bytes:
    """A key as part of a JSON Pointer, inside a JSON string."""
    return b"/" + json.encode(key.replace("~", "~0").replace("/", "~1"))[1:-1]
