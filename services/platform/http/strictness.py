"""Refuses any input that a route would otherwise ignore, and explains a bad parameter in plain words.

Both work from the route's part of the OpenAPI document, so a new route needs nothing of its own.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from msgspec import Struct
from starlette.requests import HTTPConnection

from engine.messages import MAX_INTEGER, Malformed
from services.platform.http import openapi
from services.platform.http.json_io import body_of, parse
from services.platform.http.openapi import Schema

_LONGEST_NAME_SHOWN = 64


class _NoFields(Struct, forbid_unknown_fields=True):
    pass


async def refuse_unknown_input(connection: Request) -> None:
    """Refuses a query parameter that the route doesn't take, and a body sent to a route that takes none."""
    has_body = (
        connection.headers.get("content-length", "0") != "0" or "transfer-encoding" in connection.headers
    )
    if not (has_body or connection.scope["query_string"]):
        return
    operation = openapi.operation(connection.scope["route"])
    if "text/html" in operation["responses"].get("200", {}).get("content", ()):
        return  # other sites add tracking parameters to links, and a web page must still open
    known = [one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"]
    refuse_unknown_parameters(connection, known)
    if has_body and "requestBody" not in operation and (body := (await body_of(connection)).strip()):
        try:
            parse(body, _NoFields)
        except Malformed as error:
            raise Malformed("invalid_request", f"{error} This route takes no fields.") from None


def refuse_unknown_parameters(connection: HTTPConnection, known: Sequence[str] = ()) -> None:
    """Refuses a query parameter that isn't `known`, or that is given twice."""
    for name in connection.query_params:
        if name not in known:
            takes = _in_words([f"`{one}`" for one in known], "and") if known else "no parameters"
            detail = f"There is no parameter `{name[:_LONGEST_NAME_SHOWN]}`. This route takes {takes}."
            raise Malformed("invalid_request", detail)
        if len(connection.query_params.getlist(name)) > 1:
            raise Malformed("invalid_request", f"`{name}` can be given only once.")


def explained(request: Request, error: RequestValidationError) -> Malformed:
    """A refusal that names the first bad parameter or header, and says what it may be."""
    fault = error.errors()[0]
    place, name = fault["loc"][:2]
    parameters = openapi.operation(request.scope["route"])["parameters"]
    schema = next(one["schema"] for one in parameters if (one["in"], one["name"]) == (place, name))
    if fault["type"] == "value_error":  # from a parser of our own, whose words are plain already
        return Malformed("invalid_request", f"`{name}` can't be read: {fault['ctx']['error']}.")
    problem = "is missing. It must be" if fault["type"] == "missing" else "must be"
    return Malformed("invalid_request", f"`{name}` {problem} {_allowed(schema)}.")


def _allowed(schema: Schema) -> str:
    """The values that a parameter's schema allows, such as "a whole number from 1 to 200"."""
    match schema:
        case {"anyOf": choices}:
            rest = {key: value for key, value in schema.items() if key != "anyOf"}
            return " or ".join(_allowed(rest | one) for one in choices if one.get("type") != "null")
        case {"enum": values}:
            return _in_words([f"`{value}`" for value in values], "or")
        case {"type": "boolean"}:
            return "`true` or `false`"
        case {"type": "integer"}:
            return f"a whole number{_range(schema)}"
        case {"pattern": _, "description": description}:
            return str(description)
        case {"minLength": least, "maxLength": most}:
            return f"text of {least} to {most} characters"
        case {"maxLength": most}:
            return f"text of at most {most} characters"
    return "text"


def _range(schema: Mapping[str, Any]) -> str:
    if "minimum" not in schema:
        return ""
    return f" from {int(schema['minimum'])} to {int(schema.get('maximum', MAX_INTEGER))}"


def _in_words(items: Sequence[str], conjunction: str) -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last
