"""Reads a home-made deck from TOML or JSON, as people really write it."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import msgspec

from engine.messages import Malformed
from engine.validation import explained
from engine.vswp.add_ons import MOST_CARDS, AddOnCard, playable
from engine.vswp.cards import Trait

MOST_BYTES = 64 * 1024

_SYNONYMS = {"card": "cards", "multiplier": "multiplies", "trait": "traits"}
_NUMBERS = ("rank", "multiplies", "special", "copies")
_LOOKS_LIKE_JSON = re.compile(r'\s*(\{|//|\[\s*[{"\]])')
# tomllib's time and memory grow with the square of a dotted key's parts. A deck needs none.
_LONG_DOTTED_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+){24}""")


def read_deck(data: bytes) -> list[AddOnCard]:
    try:
        cards: list[AddOnCard] = []
        for place, entry in enumerate(_entries(_document(data)), start=1):
            for card in _copies(place, entry):
                if len(cards) == MOST_CARDS:
                    raise ValueError(f'a deck may have {MOST_CARDS} cards, and "{card.name}" is one too many')
                cards.append(card)
        # Written out again, so that one deck is logged one way, however it was typed.
        return [
            msgspec.structs.replace(card, name=checked.code, suit=checked.suit)
            for card, checked in zip(cards, playable(cards), strict=True)
        ]
    except ValueError as error:
        raise Malformed("invalid_deck", f"This deck can't be used: {error}.") from None
    except RecursionError:
        raise Malformed("invalid_deck", "This deck can't be used: it is nested too deeply.") from None


def _document(data: bytes) -> Any:
    if len(data) > MOST_BYTES:
        raise ValueError(f"the file is larger than {MOST_BYTES // 1024} kB")
    text = re.sub(r"\r\n?", "\n", _text(data)).strip("\ufeff\x1a")
    # Removes the code fences and no-break spaces that come with text copied from a page or a chat.
    text = re.sub(r"(?m)^```\w*$", "", text).replace("\u00a0", " ")
    if not text.strip():
        raise ValueError("the file is empty")
    syntax = "JSON" if _LOOKS_LIKE_JSON.match(text) else "TOML"
    if syntax == "TOML" and (key := _LONG_DOTTED_KEY.search(text)):
        line = text.count("\n", 0, key.start()) + 1
        raise ValueError(f"line {line} is nested too deeply, with a key of many parts joined by dots")
    try:
        return json.loads(text, object_pairs_hook=_fields) if syntax == "JSON" else tomllib.loads(text)
    except (json.JSONDecodeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"it isn't valid {syntax}: {error}") from None


def _text(data: bytes) -> str:
    from charset_normalizer import from_bytes  # slow to load, and seldom needed
    from charset_normalizer.utils import iana_name

    # Takes the first encoding that fits. The library's `best` mistakes valid UTF-8 with a "★" for cp1252.
    allowed = [iana_name(json.detect_encoding(data).removesuffix("-sig")), "cp1252", "latin_1"]
    fitting = from_bytes(data, threshold=100, cp_isolation=allowed, preemptive_behaviour=False)
    return str(min(fitting, key=lambda match: min(map(allowed.index, match.could_be_from_charset))))


def _entries(document: Any) -> list[Any]:
    fields = _fields(document.items()) if isinstance(document, dict) else {"cards": document}
    entries = fields.pop("cards", None)
    if _is_like_a_card(fields):
        raise ValueError(
            f'"{str(fields["name"])[:60]}" is outside the list of cards; begin each with [[cards]]'
        )
    for name, value in fields.items():
        if any(map(_is_like_a_card, value if isinstance(value, list) else [value])):
            raise ValueError(f'it has a card under "{name[:40]}"; give each under [[cards]]')
    if not isinstance(entries, list) or not entries:
        raise ValueError("it lists no cards; give each under [[cards]]")
    return entries


def _is_like_a_card(value: Any) -> bool:
    """True if the value has a card's fields. A file may also hold other data, such as a title or authors."""
    names = set(map(_field_name, value)) if isinstance(value, dict) else set()
    return "name" in names and not names.isdisjoint((*_NUMBERS, "suit", "traits"))


def _fields(pairs: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for typed, value in pairs:
        name = _field_name(typed)
        if name in fields:
            raise ValueError(f"{name} is given twice")
        fields[name] = value
    return fields


def _copies(place: int, entry: Any) -> Iterator[AddOnCard]:
    label = f"card {place}"
    try:
        if not isinstance(entry, dict):
            raise ValueError("it must have fields, such as name and rank")
        fields = {name: value for name, value in _fields(entry.items()).items() if value not in (None, "")}
        label += f', "{str(fields["name"])[:60]}"' if "name" in fields else ""
        fields |= {name: _number(name, fields[name]) for name in _NUMBERS if name in fields}
        fields["traits"] = _traits(fields.get("traits", []))
        copies = fields.pop("copies", 1)
        if copies < 1:
            raise ValueError("copies must be at least 1")
        for copy in range(1, copies + 1):
            numbered = {"name": f"{fields['name']} {copy}"} if copies > 1 and "name" in fields else {}
            yield msgspec.convert(fields | numbered, AddOnCard)
    except msgspec.ValidationError as error:
        raise ValueError(f"{label}: {explained(error)}") from None
    except ValueError as error:
        raise ValueError(f"{label}: {error}") from None


def _number(name: str, value: Any) -> int:
    """A whole number, also from `"3"` and `3.0`, and for a multiplier `"x3"`."""
    times = "[x\u00d7]?" if name == "multiplies" else ""
    if found := re.fullmatch(rf"\s*{times}\s*(-?[0-9]{{1,9}})(\.0+)?\s*", str(value), re.IGNORECASE):
        return int(found[1])
    raise ValueError(f"{name} must be a whole number, not {str(value)[:40]!r}")


def _traits(given: Any) -> list[str]:
    names = [_word(str(name)) for name in (given if isinstance(given, list) else str(given).split(","))]
    for name in names:
        if name not in tuple(Trait):
            raise ValueError(f"there is no trait {name[:40]!r}; choose from {', '.join(Trait)}")
    return sorted(set(names))


def _field_name(typed: str) -> str:
    word = _word(typed)
    return _SYNONYMS.get(word, word)


def _word(typed: str) -> str:
    return "_".join(typed.replace("-", " ").split()).casefold()
