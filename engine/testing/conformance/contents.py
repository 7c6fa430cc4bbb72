"""Looks inside states, views and events without knowing their types."""

from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from engine.game import Game


def leaves(value: object) -> list[Any]:
    """Every plain value inside, dictionary keys included."""
    found: list[Any] = []
    pending = [value]
    while pending:
        match value := pending.pop():
            case str() | int() | None:
                found.append(value)
            case dict():
                pending += [*value, *value.values()]
            case list() | tuple() | set() | frozenset():
                pending += value
            case Struct():
                pending += astuple(value)
            case Game():
                pass
            case _:
                found.append(value)
    return found
