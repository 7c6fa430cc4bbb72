"""Finds the text that a player wrote themselves in a command or in settings, for any game.

Every string counts as free text unless it is known not to be. So a game needs no code of its own for
silenced players.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from msgspec import inspect, json, to_builtins
from msgspec.structs import fields

from engine.game import NOT_FREE_TEXT, AnyGame, Aside, Move
from engine.messages import Command
from engine.table import Table, viewing
from engine.table.house_rules.commands import ProposeRules

_WORDLESS = (
    inspect.IntType, inspect.FloatType, inspect.BoolType, inspect.NoneType, inspect.LiteralType,
    inspect.EnumType,
)  # fmt: skip
_HEXADECIMAL = re.compile("[0-9a-fA-F]{8,}")  # an id, a commitment or random entropy


def in_command(command: Command) -> set[str]:
    """The strings in a command that its type leaves to the player. It is quick if there can be none."""
    kind: Any = type(command)
    if not (names := _text_fields(kind)):
        return set()
    return _words([getattr(command, name) for name in names]) - _vocabulary(kind)


def offered_at(table: Table, player: str, command: Command) -> set[str]:
    """The strings that the table itself offers for this command, such as those in the legal moves."""
    if isinstance(command, ProposeRules):
        return _words(table.settings.options) | _choices(table.rules)
    if not isinstance(command, Move):
        return set()
    view = viewing.view(table, player, "", table.at)
    # A turn's move may name what the game shows. An aside may not, since the game may show earlier text.
    return _words([view.you and view.you.legal, None if isinstance(command, Aside) else view.state])


def in_settings(game: AnyGame, name: str | None, options: Mapping[str, Any], invited: object) -> set[str]:
    """The free text in the settings of a new table or tournament."""
    given = _words([options, invited or None]) - _choices(game)
    return given | {name} if name and name != game.name else given


def _choices(game: AnyGame) -> frozenset[str]:
    """The strings that a game itself defines for its options."""
    kind: Any = game.options
    return _vocabulary(kind) | _words(game.short_options)


def _words(value: object) -> set[str]:
    strings = _strings(to_builtins(value))
    return {text.casefold() for text in strings if text and not _HEXADECIMAL.fullmatch(text)}


def _strings(value: object) -> Iterator[str]:
    match value:
        case str():
            yield value
        case dict():
            yield from _strings([*value, *value.values()])
        case list() | tuple():
            for item in value:
                yield from _strings(item)


@cache
def _vocabulary(kind: Any) -> frozenset[str]:
    """The strings that a type itself defines: its fields' names, choices, defaults and presets."""
    return frozenset(_words(json.schema(kind)))


@cache
def _text_fields(kind: type) -> tuple[str, ...]:
    own = (field for field in fields(kind) if field.name not in ("id", "turn"))
    return tuple(field.name for field in own if _may_hold_text(inspect.type_info(field.type)))


def _may_hold_text(kind: inspect.Type) -> bool:
    match kind:
        case inspect.Metadata():
            return kind.extra != NOT_FREE_TEXT.extra and _may_hold_text(kind.type)
        case inspect.UnionType(types) | inspect.TupleType(types):
            return any(map(_may_hold_text, types))
        case inspect.CollectionType():
            return _may_hold_text(kind.item_type)
    return not isinstance(kind, _WORDLESS)
