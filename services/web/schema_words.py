"""Puts the OpenAPI document's schemas into words, for the reference pages and the clients' types."""

import json
import re
from typing import Any

Schema = dict[str, Any]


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
