"""Options and moves to try in tests, derived from the types that a game declares."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any

import msgspec
from hypothesis import strategies as st
from msgspec import inspect

from engine.game import AnyGame, Move
from engine.messages import Malformed
from engine.table import Table

_type_info = cache(inspect.type_info)


def options(game: AnyGame) -> st.SearchStrategy[dict[str, Any]]:
    varied = {name: st.sampled_from(values) for name, values in option_values(game).items()}
    return st.fixed_dictionaries({}, optional=varied).filter(lambda chosen: _go_together(game, chosen))


def _go_together(game: AnyGame, chosen: dict[str, Any]) -> bool:
    """False if the game refuses this combination of options."""
    try:
        msgspec.convert(chosen, game.options)
    except (msgspec.ValidationError, Malformed):
        return False
    return True


def option_values(game: AnyGame) -> dict[str, list[Any]]:
    """Booleans, choices and bounded integers vary. An option of any other type keeps its default."""
    return {
        field.encode_name: values
        for field in _fields(game.options)
        if (values := _option_values(_bare(field.type), field.default))
    }


def deck(table: Table) -> Sequence[str]:
    return table.rules.deck(msgspec.convert(table.settings.options, table.rules.options))


def well_formed_moves(game: AnyGame, cards: Sequence[str]) -> list[Move]:
    """Moves of every type that a client could send, naming every card. Most are illegal at any moment."""
    moves = []
    for kind in game.moves:
        fields = [field for field in _fields(kind) if field.name not in ("id", "turn")]
        texts = cards if kind.LISTED else cards[:2]  # free text in several fields would crowd out the rest
        choices = [_argument_values(f.type, texts) + ([] if f.required else [msgspec.UNSET]) for f in fields]
        for values in product(*choices):
            named = zip((field.encode_name for field in fields), values, strict=True)
            moves += _decoded(kind, {name: value for name, value in named if value is not msgspec.UNSET})
    return moves


def nearby_amounts(move: Move) -> list[Move]:
    """Copies of the move, each with one of its integers raised or lowered by 1."""
    sent = msgspec.to_builtins(move)
    return [
        other
        for name, value in sent.items()
        if type(value) is int
        for step in (-1, 1)
        for other in _decoded(type(move), {**sent, name: value + step})
    ]


def _fields(struct: Any) -> Sequence[inspect.Field]:
    info = _type_info(struct)
    return info.fields if isinstance(info, inspect.StructType) else ()


def _decoded(kind: Any, sent: dict[str, Any]) -> list[Move]:
    with suppress(msgspec.ValidationError):
        return [msgspec.convert({"type": kind.TYPE, **sent}, kind)]
    return []


def _option_values(kind: Any, default: Any) -> list[Any]:
    match kind:
        case inspect.IntType() if (least := _least(kind)) is not None:
            near = [default, default - 1, default + 1, least, least + 1, least + 2]
            return [value for value in dict.fromkeys(near) if least <= value <= _most(kind)]
    return _choices(kind)


def _argument_values(kind: Any, cards: Sequence[str]) -> list[Any]:
    match kind := _bare(kind):
        case inspect.StrType():
            return [*dict.fromkeys(cards), "", "no such thing"]
        case inspect.IntType():
            least = _least(kind) or 0
            return [*range(least, least + 11), min(_most(kind), 10**9)]
        case inspect.UnionType(types=types):
            return [value for member in types for value in _argument_values(member, cards)]
        case inspect.CollectionType():
            return [[]]
    return _choices(kind)


def _choices(kind: Any) -> list[Any]:
    match kind:
        case inspect.BoolType():
            return [False, True]
        case inspect.LiteralType(values=values):
            return list(values)
        case inspect.EnumType(cls=members):
            return [member.value for member in members]
    return []


def _bare(kind: Any) -> inspect.Type:
    return kind.type if isinstance(kind, inspect.Metadata) else kind


def _least(kind: inspect.IntType) -> int | None:
    return kind.ge if kind.gt is None else kind.gt + 1


def _most(kind: inspect.IntType) -> float:
    if kind.lt is not None:
        return kind.lt - 1
    return float("inf") if kind.le is None else kind.le
