"""A game's options as its players would say them."""

from functools import cache
from typing import Any, NamedTuple

import msgspec

from engine.game import AnyGame
from engine.story import counted, titled


class ListChange(NamedTuple):
    added: list[Any]
    dropped: list[Any]


class ValueChange(NamedTuple):
    old: Any
    new: Any


def difference(old: Any, new: Any) -> object:
    """What takes an option from one value to another, in a form that `in_words` accepts."""
    if isinstance(old, list) and isinstance(new, list):
        change = ListChange([one for one in new if one not in old], [one for one in old if one not in new])
        return change if any(change) else new
    return new if old == new else ValueChange(old, new)


def in_words(game: AnyGame, options: dict[str, Any]) -> str:
    """The options as text, such as "Ante: 10; Jokers: on"."""
    return "; ".join(
        f"{title(game, name)}: {_worded(options[name])}" for name in _titles(game) if name in options
    )


def title(game: AnyGame, name: str) -> str:
    return _titles(game).get(name) or titled(name)


@cache
def _titles(game: AnyGame) -> dict[str, str]:
    schema = msgspec.json.schema(game.options)
    fields = schema["$defs"][schema["$ref"].rpartition("/")[2]]["properties"]
    return {name: field.get("title", "") for name, field in fields.items()}


def _worded(value: object) -> str:
    match value:
        case ListChange(added, dropped):
            changes = ("add", added), ("drop", dropped)
            return " and ".join(f"{verb} {_worded(items)}" for verb, items in changes if items)
        case ValueChange(_, bool(new)):
            return f"turn {_worded(new)}"
        case ValueChange(old, new):
            return f"from {_worded(old)} to {_worded(new)}"
        case bool():
            return "on" if value else "off"
        case int():
            return f"{value:,}"
        case list([dict(), *_]):
            return f"a home-made deck of {counted(len(value), 'card')}"
        case list():
            return ", ".join(map(_worded, value)) or "none"
        case dict():
            return ", ".join(f"{titled(name)} {_worded(one)}" for name, one in sorted(value.items()))
    return "none" if value is None else titled(str(value))
