"""The OpenAPI document, from the same msgspec types that read requests and write replies."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from msgspec import UNSET, Meta, Struct, UnsetType

from events.store.pacing import pace
from services.platform.http import schemas
from services.platform.http.problems import MEDIA_TYPE, Problem

Schema = dict[str, Any]

_JSON = "application/json"
_RETRY_AFTER = {"description": "Seconds to wait before trying again", "schema": {"type": "integer"}}


class Secret(Struct, forbid_unknown_fields=True):
    salt: str
    data: dict[str, Any]


class Record(Struct, kw_only=True, forbid_unknown_fields=True):
    """One link of a log's hash chain. `secret` is left out for those who may not see it."""

    seq: int
    at: int
    type: str
    data: dict[str, Any]
    seal: str | UnsetType = UNSET
    secret: Secret | UnsetType = UNSET
    hash: str


ShownRecord = Annotated[Any, Meta(extra_json_schema={"$ref": "#/components/schemas/Record"})]
"""An `events.log.record.Record`. Its parts are raw JSON, which msgspec can encode but not describe."""


class Records(Struct, frozen=True):
    items: Sequence[ShownRecord]


def described(
    reply: Any,
    *,
    body: Any = None,
    needs_body: bool = True,
    parameters: Sequence[Schema] = (),
    status: int = 200,
    errors: Sequence[int] = (),
    token: Literal["required", "optional"] | None = None,
    media_type: str = _JSON,
    or_csv: bool = False,
    costly: bool = False,
) -> dict[str, Any]:
    """Arguments for a route's decorator. A list of types, as `reply` or `body`, means any of them.

    A `costly` route does much work besides reading streams, so it is paced from its start.
    `parameters` are those that the route reads for itself, so that requests without them cost no more.
    """
    statuses = {*errors, 400, 408, 413, 422, 429, 503, *((401, 403) if token else ())}
    extra: Schema = {"responses": {str(status): _content(status, media_type, reply)}}
    extra["responses"] |= {str(error): _content(error, MEDIA_TYPE, Problem) for error in sorted(statuses)}
    for busy in ("429", "503"):
        extra["responses"][busy]["headers"] = {"Retry-After": _RETRY_AFTER}
    if or_csv:
        extra["responses"][str(status)]["content"]["text/csv"] = {"schema": {"type": "string"}}
    if body:
        extra["requestBody"] = {"required": needs_body, "content": {_JSON: {"schema": _pending(body)}}}
    if parameters:
        extra["parameters"] = list(parameters)
    if token:
        extra["security"] = [{"token": []}] if token == "required" else [{"token": []}, {}]
    _operations.append(extra)
    return {
        "status_code": status,
        "response_model": None,
        "openapi_extra": {"x-types": len(_operations) - 1},
        "dependencies": [Depends(_pace)] if costly else [],
    }


def describe_socket(path: str, description: str, *, takes: Any, sends: Any) -> None:
    """Adds a WebSocket to the document. OpenAPI has no place for one, so it goes under `x-websockets`."""
    _sockets[path] = {"description": description, "client": _pending(takes), "server": _pending(sends)}


async def _pace() -> None:
    await pace()


_operations: list[Schema] = []
_slots: list[tuple[Schema, list[Any]]] = []
_sockets: dict[str, Schema] = {}
_by_route: dict[str, Schema] = {}


def operation(route: APIRoute) -> Schema:
    """One route's part of the document, without the schemas of its bodies, which are slow to work out."""
    if route.unique_id not in _by_route:
        [methods] = get_openapi(title=route.name, version="0", routes=[route])["paths"].values()
        [found] = methods.values()
        _by_route[route.unique_id] = found | _additions(found)
    return _by_route[route.unique_id]


def _additions(found: Schema) -> Schema:
    """What `described` adds to the operation that FastAPI has worked out."""
    extra = _operations[found["x-types"]]
    if "parameters" not in extra:
        return extra
    return extra | {"parameters": [*found.get("parameters", ()), *extra["parameters"]]}


def requires_token(route: APIRoute) -> bool:
    return {} not in _operations[(route.openapi_extra or {})["x-types"]].get("security", [{}])


def mark_token_required(operation: Schema) -> None:
    """Changes an operation of a finished document, to say that it needs a token."""
    responses = operation["responses"]
    refusals = {str(one): responses["400"] | {"description": HTTPStatus(one).phrase} for one in (401, 403)}
    operation.update(security=[{"token": []}], responses=responses | refusals)


def _content(status: int, media_type: str, types: Any) -> Schema:
    if status == HTTPStatus.NO_CONTENT:
        return {"description": HTTPStatus(status).phrase}
    return {"description": HTTPStatus(status).phrase, "content": {media_type: {"schema": _pending(types)}}}


def _pending(types: Any) -> Schema:
    """An empty schema, filled in once every type is known and the names of components can be settled."""
    _slots.append(({}, types if isinstance(types, list) else [types]))
    return _slots[-1][0]


def document(app: FastAPI) -> Schema:
    components, found = schemas.build([Record, *(one for _, types in _slots for one in types)])
    remaining = iter(found[1:])
    for slot, types in _slots:
        slot.update(schemas.any_of([next(remaining) for _ in types]))

    spec = get_openapi(title=app.title, version=app.version, description=app.description, routes=app.routes)
    for path in spec["paths"].values():
        for one in path.values():
            one.update(_additions(one))
            del one["x-types"]
    spec["x-websockets"] = _sockets
    spec["components"] = {
        "schemas": components,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    return spec
