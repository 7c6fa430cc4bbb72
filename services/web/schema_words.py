"""Puts the OpenAPI document's routes and schemas into Markdown, for the reference pages."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

Schema = dict[str, Any]
Link = Callable[[str], str]
"""Gives the address at which the type with this name is described."""

COMMAND_FIELDS = {"id", "turn"}

_LARGEST_INTEGER = 2**53 - 1  # it bounds every integer, so no field need mention it


class Field(NamedTuple):
    name: str
    type: str
    is_required: bool
    default: str
    meaning: str


def type_name(name: str) -> str:
    """A schema's name in code: `Page_View_` is ViewPage, and `engine.vswp.messages.X` is VswpX."""
    if generic := re.fullmatch(r"([^\W_]+)_(\w+)_", name):
        return f"{generic[2]}{generic[1]}"
    *packages, short = (part for part in name.split(".") if part not in ("engine", "services", "features"))
    return packages[0].title().replace("_", "") + short if packages else short


def referred_to(reference: Schema) -> str:
    return str(reference["$ref"].rpartition("/")[2])


def references(value: object) -> set[str]:
    """The names of the schemas that this part of the document refers to directly."""
    return set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(value)))


def meaning(shape: Schema) -> str:
    return next((one["description"] for one in (shape, *shape.get("anyOf", ())) if "description" in one), "")


def routes_by_tag(spec: Schema) -> dict[str, dict[str, Schema]]:
    """Each tag's operations, in order, under names such as `GET /v1/me`."""
    by_tag: dict[str, dict[str, Schema]] = {}
    for path, methods in sorted(spec["paths"].items()):
        for method, operation in sorted(methods.items()):
            by_tag.setdefault(operation["tags"][0], {})[f"{method.upper()} {path}"] = operation
    return dict(sorted(by_tag.items()))


def types_by_section(spec: Schema) -> dict[str, list[str]]:
    """The name of each schema, in order, under the title of the section that lists it."""
    schemas = spec["components"]["schemas"]
    sent_over_http, waiting = set(), references(spec["paths"])
    while waiting:
        sent_over_http |= waiting
        waiting = references([schemas[name] for name in waiting]) - sent_over_http
    sections: dict[str, list[str]] = {"Bodies and replies": [], "Commands and moves": [], "Socket frames": []}
    for name in sorted(schemas, key=type_name):
        if schemas[name].get("properties", {}).keys() >= COMMAND_FIELDS | {"type"}:
            sections["Commands and moves"].append(name)
        else:
            sections["Bodies and replies" if name in sent_over_http else "Socket frames"].append(name)
    return sections


def usual_errors(spec: Schema) -> set[str]:
    """The error statuses that every route has."""
    return set.intersection(*(_errors(one) for path in spec["paths"].values() for one in path.values()))


def _errors(operation: Schema) -> set[str]:
    return {status for status in operation["responses"] if int(status) >= 400}


def facts(operation: Schema, usual: set[str], link: Link) -> dict[str, str]:
    """A route's token, body, reply and errors besides the `usual` ones, so far as it has them."""
    [status] = operation["responses"].keys() - _errors(operation)
    security = operation.get("security")
    found = {
        "Token": security and ("optional" if {} in security else "required"),
        "Body": _content(operation.get("requestBody", {}), link),
        "Reply": ", ".join(filter(None, [status, _content(operation["responses"][status], link)])),
        "Errors": ", ".join(sorted(_errors(operation) - usual)),
    }
    return {label: text for label, text in found.items() if text}


def _content(message: Schema, link: Link) -> str:
    return " or ".join(
        in_words(content["schema"], link) if media_type == "application/json" else f"`{media_type}`"
        for media_type, content in message.get("content", {}).items()
    )


def parameters(operation: Schema, link: Link) -> list[Field]:
    """A route's query parameters and headers."""
    found = []
    for one in (one for one in operation.get("parameters", ()) if one["in"] != "path"):
        shape = one["schema"]
        if "anyOf" in shape:  # a parameter can be left out, but it can't be sent as null
            shape = shape | {"anyOf": [choice for choice in shape["anyOf"] if choice != {"type": "null"}]}
        found.append(_field(one["name"], shape, one["required"], one.get("description", ""), link))
    return found


def fields(schema: Schema, link: Link) -> list[Field]:
    return [
        _field(name, shape, name in schema["required"], meaning(shape), link)
        for name, shape in schema.get("properties", {}).items()
    ]


def _field(name: str, shape: Schema, is_required: bool, about: str, link: Link) -> Field:
    default = f"`{json.dumps(shape['default'])}`" if "default" in shape else ""
    return Field(name, in_words(shape, link), is_required, default, " ".join(about.split()))


def choices(schema: Schema, link: Link) -> str:
    """A sentence that lists the values of an enum or the members of a union. Other schemas have none."""
    return f"One of {in_words(schema, link)}." if schema.keys() & {"enum", "anyOf"} else ""


def in_words(shape: Schema, link: Link) -> str:
    match shape:
        case {"$ref": _}:
            name = type_name(referred_to(shape))
            return f"[{name}]({link(name)})"
        case {"anyOf": members}:
            return " or ".join(in_words(member, link) for member in members)
        case {"enum": values}:
            return " or ".join(f"`{json.dumps(value)}`" for value in values)
        case {"prefixItems": items}:
            return f"array of ({', '.join(in_words(item, link) for item in items)})"
        case {"items": item}:
            return f"array{_bounds(shape, 'minItems', 'maxItems', ' items')} of {_grouped(item, link)}"
        case {"additionalProperties": dict(value)}:
            return f"object of {_grouped(value, link)}"
        case {"pattern": pattern}:
            return f"string matching `{pattern}`"
        case {"type": "string"}:
            return f"string{_bounds(shape, 'minLength', 'maxLength', ' characters')}"
        case {"type": name}:
            return f"{name}{_bounds(shape, 'minimum', 'maximum', '')}"
    return "any"


def _grouped(shape: Schema, link: Link) -> str:
    text = in_words(shape, link)
    return f"({text})" if " or " in text else text


def _bounds(shape: Schema, lower: str, upper: str, unit: str) -> str:
    least, most = shape.get(lower), shape.get(upper, _LARGEST_INTEGER)
    if most == _LARGEST_INTEGER:
        return "" if least is None else f" (from {least:,}{unit})"
    if least == most:
        return f" ({most:,}{unit})"
    return f" (up to {most:,}{unit})" if least is None else f" ({least:,} to {most:,}{unit})"
