"""JSON Patch (RFC 6902) between two encoded documents.

Comparing their bytes, and not the values that they came from, is exact for whatever a game puts in its view.
"""

from functools import lru_cache

from msgspec import Raw, json

_SMALL_BYTES = 48  # about one operation, so there is nothing to gain by looking inside

_open = json.Decoder(dict[str, Raw] | list[Raw] | str | float | bool | None).decode


def between(old: bytes | Raw, new: bytes | Raw, path: bytes = b"") -> list[bytes]:
    """The operations, each encoded, that turn the value at `path` into one that differs from it."""
    if len(new) > _SMALL_BYTES:
        was, now = _open(old), _open(new)
        if isinstance(was, dict) and isinstance(now, dict):
            operations = _in_object(was, now, path)
        elif isinstance(was, list) and isinstance(now, list):
            operations = _in_array(was, now, path)
        else:
            return [replacing(path, new)]
        if not path or sum(map(len, operations)) < len(new) + _SMALL_BYTES:
            return operations
    return [replacing(path, new)]


def replacing(path: bytes, value: bytes | Raw) -> bytes:
    return b'{"op":"replace","path":"%b","value":%b}' % (path, value)


def _in_object(was: dict[str, Raw], now: dict[str, Raw], path: bytes) -> list[bytes]:
    operations = []
    for key, value in now.items():
        if (old := was.pop(key, None)) is None:
            operations.append(_adding(path + _step(key), value))
        elif old != value:
            operations += between(old, value, path + _step(key))
    return operations + [_removing(path + _step(key)) for key in was] if was else operations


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
