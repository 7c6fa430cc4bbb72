"""Sentences about a game, in parts that a terminal can colour and a browser can draw."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import Any, Literal, get_args

from msgspec import Struct, json, to_builtins

from engine.messages import Event

LineKind = Literal["table", "game", "deal", "move", "money", "clock", "fairness", "result", "detail"]
"""What a line is about. `clock` is for time-outs, banks and outages; a normal turn's time is a `detail`."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class TextPart(Struct, frozen=True, tag="text"):
    text: str


class PlayerPart(Struct, frozen=True, tag="player"):
    """A player's name in a sentence. `seat` is null for someone who has none."""

    text: str
    seat: int | None


class CardPart(Struct, frozen=True, tag="card"):
    text: str


class AmountPart(Struct, frozen=True, tag="amount"):
    text: str
    amount: int
    unit: Literal["isk", "chips"]


class MomentPart(Struct, frozen=True, tag="moment"):
    """A time in a sentence. `text` is in UTC."""

    text: str
    at: int


Part = TextPart | PlayerPart | CardPart | AmountPart | MomentPart
_PART_TYPES = frozenset(get_args(Part))
Phrase = tuple[Part, ...]
Filling = Part | Phrase | str | int
Who = Callable[[int], PlayerPart]
"""A function that returns the name of the player at a seat."""


class Line(Struct, frozen=True):
    """One sentence of a story. Joining its parts' `text` gives the plain sentence."""

    kind: LineKind
    parts: Phrase

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


def say(kind: LineKind, template: str, *fillings: Filling) -> Line:
    return Line(kind, _filled(template, fillings))


def phrase(template: str, *fillings: Filling) -> Phrase:
    """Replaces each `{}` in the template with a filling.

    Templates are cached, so they must be constants. Pass any text from a log as a filling.
    """
    return _filled(template, fillings)


def _filled(template: str, fillings: tuple[Filling, ...]) -> Phrase:
    outline, gaps = _outline(template, len(fillings))
    parts = outline.copy()
    for gap, filling in gaps:
        part = fillings[filling]
        if type(part) in _PART_TYPES:
            parts[gap] = part
        else:
            parts[gap : gap + 1] = _parts(part)
    return tuple(parts)


@cache
def _outline(template: str, fillings: int) -> tuple[list[Any], list[tuple[int, int]]]:
    """Parses a template. Returns its parts, and for each `{}`, last first, its index and its filling's."""
    pieces = [piece for piece in re.split("({})", template) if piece]
    gaps = [place for place, piece in enumerate(pieces) if piece == "{}"]
    return list(map(TextPart, pieces)), list(zip(gaps, range(fillings), strict=True))[::-1]


def _parts(filling: Filling) -> Phrase:
    if isinstance(filling, tuple):
        return filling
    if isinstance(filling, str | int):
        return () if filling == "" else (TextPart(str(filling)),)
    return (filling,)


def listed(items: Iterable[Filling], between: str = ", ", last: str = " and ") -> Phrase:
    fillings = list(items)
    parts: list[Part] = []
    for place, filling in enumerate(fillings):
        if place:
            parts.append(TextPart(last if place == len(fillings) - 1 else between))
        parts += _parts(filling)
    return tuple(parts)


def cards(*codes: str) -> Phrase:
    parts: list[Part] = [TextPart(", " if " " in "".join(codes) else " ")] * (2 * len(codes) - 1)
    parts[::2] = map(CardPart, codes)
    return tuple(parts)


@lru_cache(maxsize=256)
def isk(amount: int) -> AmountPart:
    return AmountPart(f"{amount:,} ISK", amount, "isk")


def chips(amount: int) -> AmountPart:
    return AmountPart(counted(amount, "chip"), amount, "chips")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def titled(name: str) -> str:
    """`double_indemnity` as "Double Indemnity"."""
    return " ".join(word if word in ("of", "a") else word[:1].upper() + word[1:] for word in name.split("_"))


def moment(at: int) -> MomentPart:
    try:
        return MomentPart(f"{_second(at // 1000)}.{at % 1000:03}Z", at)
    except OverflowError:
        return MomentPart(f"{at} ms after 1970", at)


@lru_cache(maxsize=64)
def _second(since_1970: int) -> str:
    return (_EPOCH + timedelta(seconds=since_1970)).isoformat(" ").removesuffix("+00:00")


def duration(ms: int) -> str:
    """A length of time in words. It is exact, since a millisecond can settle a dispute."""
    return f"{ms} ms" if ms < 1000 else f"{ms // 1000:,}.{ms % 1000:03}".rstrip("0").rstrip(".") + " s"


def spelled_out(values: dict[str, object]) -> str:
    """Fields in words, as in `build cost 10, rainy false`."""
    return ", ".join(f"{name.replace('_', ' ')} {_as_text(value)}" for name, value in values.items())


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.encode(value, order="sorted").decode()


def plainly(_state: object, event: Event, who: Who) -> Sequence[Line]:
    """Tells an event by its type and fields. It is the default for a game that has no `tell`."""
    fields = to_builtins(event, str_keys=True)
    seat, secret = fields.pop("seat", None), fields.pop("secret", None)
    subject = phrase("{}: ", who(seat)) if isinstance(seat, int) else ()
    details = spelled_out(fields | (secret or {}))
    return [say("move", "{}{}{}.", subject, event.TYPE.replace("_", " "), details and f" ({details})")]
