"""Reads the Python in the docs, and the tables of docs/records.md. It uses only the standard library."""

import json
import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

DOCS = Path(__file__).parents[2] / "docs"

GAME_NAMES = {"videtwolle": "Videtwolle", "vidrasso": "Vidrasso", "vswp": "Viking Secret Wildcard Poker"}

_SCALARS = {"integer": int, "string": str, "boolean": bool, "null": type(None), "object": dict}


@cache
def code(page):
    """Runs a page's Python blocks, and returns the names that they define."""
    names = {}
    for block in re.findall(r"(?s)```python\n(.*?)```", (DOCS / page).read_text("utf-8")):
        exec(block, names)
    return SimpleNamespace(**names)


@cache
def reference():
    """Each field's type and default, by section and heading."""
    sections = {}
    for line in (DOCS / "records.md").read_text("utf-8").splitlines():
        if line.startswith("## "):
            entries = sections[line[3:]] = {}
        elif line.startswith("### "):
            fields = entries[line[4:].strip("`")] = {}
        elif row := re.match(r"\| `(\w+)` \| (.*?) \| (.*?) \|", line):
            fields[row[1]] = row[2], row[3]
    return sections


def entries(*titles):
    return {name: fields for title in titles for name, fields in reference()[title].items()}


@cache
def _values():
    return entries(*(title for title in reference() if title.endswith(" values")))


def as_documented(record, fields):
    """Checks a record against its documented `fields`. Returns its data, with defaults and any `secret`."""
    assert "secret" in fields or "seal" not in record
    data = filled(record["data"], {name: field for name, field in fields.items() if name != "secret"})
    if "secret" in record:
        data["secret"] = _typed(record["secret"]["data"], fields["secret"][0])
    return data


def filled(data, fields):
    assert isinstance(data, dict)
    assert data.keys() <= fields.keys()
    whole = {}
    for name, (kind, default) in fields.items():
        if default.startswith("`"):
            whole[name] = json.loads(default.strip("`"))
            assert name not in data or data[name] != whole[name], f"{name} is written at its default"
        assert name in data or default != "always", f"{name} is missing"
        if name in data:
            whole[name] = _typed(data[name], kind)
    return whole


def _typed(value, kind):
    if value is None and kind.endswith(" or null"):
        return None
    kind = kind.removesuffix(" or null")
    if collection := re.fullmatch(r"(array|object) of (?:\((.*)\)|(\d+) (\w+)s|(.*))", kind):
        container, grouped, length, repeated, plain = collection.groups()
        item = grouped or repeated or plain
        assert isinstance(value, list if container == "array" else dict)
        assert length is None or len(value) == int(length)
        if container == "array":
            return [_typed(one, item) for one in value]
        return {key: _typed(one, item) for key, one in value.items()}
    if len(choices := kind.split(" or ")) > 1:
        for choice in choices:
            try:
                return _typed(value, choice)
            except AssertionError:
                continue
        raise AssertionError(f"{value!r} isn't {kind}")
    if link := re.fullmatch(r"\[(.*)\]\(#.*\)", kind):
        return filled(value, _values()[link[1]])
    assert value == json.loads(kind.strip("`")) if kind.startswith("`") else type(value) is _SCALARS[kind]
    return value
