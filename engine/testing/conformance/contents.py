"""Looks inside states, views and events without knowing their types."""

from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from engine.game import Game

_PLAIN = frozenset({str, int, bool, type(None)})


def leaves(outermost: object) -> list[Any]:
    """Every plain value inside, dictionary keys included."""
    found: list[Any] = []
    values = [outermost]
    for value in values:  # the list grows as containers are opened
        if type(value) in _PLAIN:
            found.append(value)
        elif isinstance(value, Struct):
            values += astuple(value)
        elif isinstance(value, dict):
            values += value
            values += value.values()
        elif isinstance(value, (tuple, list, set, frozenset)):
            values += value
        elif not isinstance(value, Game):
            found.append(value)
    return found
