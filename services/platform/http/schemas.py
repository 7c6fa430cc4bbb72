"""The OpenAPI document's schemas: those that msgspec works out, and what it can't know about them."""

from collections.abc import Iterator, Sequence
from typing import Any, get_origin

import msgspec
from msgspec import Struct

from engine.messages import Level, Status
from engine.table.commands import FOR_OPERATOR, FOR_PLAYERS
from engine.table.hosting import registry
from engine.table.settings import Rematch, Settings
from engine.table.viewing import View, You
from engine.tournament.settings import Format
from engine.tournament.standings import Criterion
from engine.tournament.state import Stage

Schema = dict[str, Any]

_named: dict[type[Struct], Sequence[Any]] = {}


def named(name: str, description: str, choices: Sequence[Any]) -> Any:
    """Gives a name in the document to a union of types, or to one `Literal`, so that clients can use it.

    Returns a stand-in, to use wherever `described` takes a type. It is an empty struct, so that msgspec
    settles a clash with a name from a game in its usual way.
    """
    stand_in = msgspec.defstruct(name, [], module=__name__, namespace={"__doc__": description})
    _named[stand_in] = choices
    return stand_in


named("Level", "How well one of the house's bots plays.", [Level])
named("Status", "What a table is doing.", [Status])
named("Rematch", "Whether a table deals the next game by itself, or asks its players first.", [Rematch])
named("Format", "How a tournament pairs its players.", [Format])
named("Stage", "How far a tournament has got.", [Stage])
named("Criterion", "What put an entrant ahead of the next one in the standings.", [Criterion])
TableCommand = named("TableCommand", "A command that every table takes.", [*FOR_PLAYERS, *FOR_OPERATOR])
Move = named("Move", "A move in one of the installed games.", [])
_GameState = named("GameState", "What everyone may see of one of the installed games.", [])
_Command = named(
    "Command", "A table's command or a move, in any game. Its `type` decides its other fields.", []
)


def build(types: Sequence[Any]) -> tuple[Schema, list[Schema]]:
    """Returns the document's components by name, and a schema for each of these types."""
    games = registry.games()
    unions: dict[type[Struct], Sequence[Any]] = {
        **_named,
        Move: [move for game in games for move in game.moves],
        _GameState: [game.public_state for game in games],
    }
    everything = [*types, *unions, *(one for choices in unions.values() for one in choices)]
    structs = _structs_in(everything)
    found, components = msgspec.json.schema_components(
        [*everything, *structs], ref_template="#/components/schemas/{name}"
    )
    schema_of = dict(zip([*everything, *structs], found, strict=True))

    def component(struct: Any) -> Schema:
        schema: Schema = components[schema_of[struct]["$ref"].rpartition("/")[2]]
        return schema

    for struct in structs:
        _require_what_is_always_sent(struct, component(struct))
    for stand_in, choices in unions.items():
        schema = any_of([schema_of[one] for one in choices]) if choices else {}
        if "enum" in schema:
            _refer_to_enum(components, schema, schema_of[stand_in])
        own = component(stand_in)
        del own["type"], own["properties"], own["required"]
        own.update(schema)
    component(_Command).update(
        type="object", properties={"type": {"type": "string"}}, required=["type"], additionalProperties=True
    )

    # These depend on the game, so their own annotations can say no more than Any.
    state = {"anyOf": [schema_of[_GameState], {"type": "null"}], "x-any-game": {}}
    component(View)["properties"]["state"] = state
    component(You)["properties"]["legal"]["items"] = schema_of[Move] | {"x-any-game": schema_of[_Command]}
    ids = {"enum": [game.id for game in games], "x-any-game": {"type": "string"}}
    component(Settings)["properties"]["game"] |= ids
    return components, list(found[: len(types)])


def any_of(choices: list[Schema]) -> Schema:
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def _structs_in(types: Sequence[Any]) -> list[type[Struct]]:
    """Returns every struct that these types hold, at any depth."""
    found: dict[type[Struct], None] = {}
    waiting: list[object] = list(msgspec.inspect.multi_type_info(types))
    while waiting:
        node = waiting.pop()
        if isinstance(node, msgspec.inspect.StructType):
            if node.cls in found:
                continue
            found[node.cls] = None
        if isinstance(node, tuple):
            waiting += node
        elif isinstance(node, msgspec.inspect.Type | msgspec.inspect.Field):
            waiting += msgspec.structs.astuple(node)
    return list(found)


def _require_what_is_always_sent(struct: type[Struct], schema: Schema) -> None:
    """msgspec makes a field with a default optional. A reply has it all the same, unless it omits defaults.

    Whatever a client may send forbids unknown fields, so any other struct is only ever in a reply.
    """
    config = (get_origin(struct) or struct).__struct_config__
    if not (config.forbid_unknown_fields or config.omit_defaults or config.array_like):
        for name, field in schema["properties"].items():
            if "default" in field:
                del field["default"]
                schema["required"].append(name)


def _refer_to_enum(components: Schema, enum: Schema, reference: Schema) -> None:
    """Replaces each copy of an enum's values with a reference to it."""
    for copy in [one for one in _objects_in(components) if one.get("enum") == enum["enum"]]:
        del copy["enum"]
        copy.update(reference)


def _objects_in(value: object) -> Iterator[Schema]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for one in value:
            yield from _objects_in(one)
