"""Names that people choose for themselves and their tables."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import sha256

from engine import unicode
from engine.messages import Malformed

MAX_NAME_LENGTH = 64

_HIDDEN = ("Cc", "Cf", "Cs", "Zl", "Zp")
_JOINERS = "\u200c\u200d"  # invisible, but Persian and emoji need them
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_IGNORABLE = (
    "[\u034f\u17b4\u17b5\u180b-\u180f\u200c\u200d\u2065\ufe00-\ufe0f\ufff0-\ufff8\U000e0000-\U000e0fff]"
)
"""Invisible characters that a name may still contain, such as joiners and variation selectors."""

_FLAG = re.compile(
    "|".join(
        f"\U0001f3f4{''.join(chr(0xE0000 + ord(letter)) for letter in region)}\U000e007f"
        for region in ("gbeng", "gbsct", "gbwls")
    )
)
"""The recommended emoji that are spelled in invisible tags: the flags of England, Scotland and Wales."""
_FLAG_OR_IGNORABLE = re.compile(f"({_FLAG.pattern})|{_IGNORABLE}")

_allows_flags = ContextVar("allows_flags", default=True)


def allows_flags() -> bool:
    return _allows_flags.get()


@contextmanager
def allowing_flags(allowed: bool) -> Iterator[None]:
    """Sets whether `tidy_name` takes flags that are spelled in tags, which older rules refuse."""
    token = _allows_flags.set(allowed)
    try:
        yield
    finally:
        _allows_flags.reset(token)


def tidy_name(typed: str) -> str:
    """Returns the name in NFC, with single spaces.

    Raises `Malformed` if it is empty or too long, or has invisible characters that could disguise it.
    """
    name = unicode.normalize("NFC", typed.strip())
    judged = _FLAG.sub("", name) if allows_flags() else name
    is_plain = unicode.categories(judged).isdisjoint(_HIDDEN) and set(judged).isdisjoint(_BLANK_LETTERS)
    for character in "" if is_plain else dict.fromkeys(judged):
        hidden = unicode.category(character) in _HIDDEN
        if (hidden and character not in _JOINERS) or character in _BLANK_LETTERS:
            raise Malformed("invalid_name", f"A name can't contain the invisible U+{ord(character):04X}.")
    name = " ".join(name.split())
    if not name_key(name) or len(name) > MAX_NAME_LENGTH:
        raise Malformed("invalid_name", f"A name has 1 to {MAX_NAME_LENGTH} characters.")
    return name


def shortened(name: str, length: int) -> str:
    """Cuts a name to `length`, but never inside a flag emoji, because part of a flag is an invalid name."""
    cut_flags = (flag.start() for flag in _FLAG.finditer(name) if flag.start() < length < flag.end())
    return name[: next(cut_flags, length)]


def name_key(name: str) -> str:
    """A key that is equal for names that differ only in case, spacing, width or invisible marks."""
    visible = _FLAG_OR_IGNORABLE.sub(r"\1", name)  # first: they can stop an accent from composing
    folded = unicode.normalize("NFKC", unicode.casefold(unicode.normalize("NFKC", visible)))
    return " ".join(folded.split())


def player_id(name: str) -> str:
    """The id that earlier releases gave to a name's first holder. Their logs name a Dealer by it."""
    return sha256(f"player:{name_key(name)}".encode()).hexdigest()[:16]
