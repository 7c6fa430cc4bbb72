"""The library's types and methods, against the OpenAPI document."""

import inspect
import re
import typing
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

import pytest
from croupier_client import AsyncClient, AsyncTable, Client, Table, client, types
from croupier_client.journal import checker, following

TYPED_DICTS = {name: one for name, one in vars(types).items() if typing.is_typeddict(one) and name[0] != "_"}
JSON_TYPES = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    dict: "object",
}
ANY_GAMES_OWN = {
    ("Settings", "game"),
    ("View", "state"),
    ("View", "rule_book"),
    ("You", "legal"),
    ("StoryLine", "parts"),
}
NOT_FOR_PLAYERS = (
    r"/operator|/players/\{\}(/(ban|unban|grants|adjustments|reset|revoke|statement))?$|/rules/|/(healthz|readyz|metrics)?$"
    r"|/openapi.json|^/v1/cookie|/journal/(checkpoint|key|tile)"
)


def of_hint(hint):
    """A type as the set of shapes that it allows."""
    if get_origin(hint) in (UnionType, typing.Union):
        return frozenset().union(*map(of_hint, get_args(hint)))
    if get_origin(hint) is Literal:
        return frozenset(("exactly", value) for value in get_args(hint))
    if get_origin(hint) is list:
        return frozenset({("array", of_hint(get_args(hint)[0]))})
    return frozenset({"any" if hint is Any else JSON_TYPES.get(get_origin(hint) or hint) or hint.__name__})


def of_schema(schema):
    if "anyOf" in schema:
        return frozenset().union(*map(of_schema, schema["anyOf"]))
    if "enum" in schema:
        return frozenset(("exactly", value) for value in schema["enum"])
    if schema.get("type") == "array":
        return frozenset({("array", of_schema(schema.get("items", {})))})
    return frozenset({schema.get("$ref", "").rpartition("/")[2] or schema.get("type", "any")})


@pytest.mark.parametrize("name", TYPED_DICTS)
def test_each_type_is_its_schema(name, anyone):
    ours, schema = TYPED_DICTS[name], anyone.contract.document["components"]["schemas"][name]
    hints = typing.get_type_hints(ours)
    assert (set(hints), ours.__required_keys__) == (set(schema["properties"]), set(schema["required"]))
    for field in (field for field in hints if (name, field) not in ANY_GAMES_OWN):
        assert of_hint(hints[field]) == of_schema(schema["properties"][field]), field


def test_every_route_for_players_has_a_method_and_no_method_lacks_a_route(anyone):
    paths = {re.sub(r"\{\w+\}|(?<=^/v1/games/)\w+", "{}", path) for path in anyone.contract.document["paths"]}
    for_players = {path for path in paths if not re.search(NOT_FOR_PLAYERS, path)}
    used = set(re.findall(r'"(/v1/[^"]*)"', "".join(map(inspect.getsource, (client, checker, following)))))
    assert used - {"/v1/me/live"} == for_players - {"/.well-known/jwks.json"}


@pytest.mark.parametrize(("blocking", "awaited"), [(Client, AsyncClient), (Table, AsyncTable)])
def test_the_synchronous_face_has_all_that_the_other_has(blocking, awaited):
    def public(kind):
        methods = {
            name: getattr(kind, name) for name in dir(kind) if not name.startswith("_") and name != "view"
        }
        return {
            name: callable(one) and list(inspect.signature(one).parameters) for name, one in methods.items()
        }

    assert public(blocking) == public(awaited)
