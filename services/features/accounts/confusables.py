"""Which names look alike, by Unicode's table of confusables (UTS #39).

The library is imported where it is used, since it is slow to load and most commands judge no name.
"""

from functools import cache, lru_cache
from itertools import takewhile
from operator import eq

import unicodedata2

from engine import unicode
from engine.names import name_key

_METHOD = 2  # increment this whenever `skeletons` changes

_PHONETIC = ((0x250, 0x2AF), (0x1D00, 0x1DBF), (0xA720, 0xA7FF), (0xAB30, 0xAB6F))
"""Letters that Unicode counts as Latin, though they are nearly always used as look-alikes of it."""


@cache
def skeleton_version() -> str:
    """A label that changes whenever `skeletons` may, so that stored claims are then made afresh."""
    from glyphguard import UNICODE_VERSION

    return f"{_METHOD}-{UNICODE_VERSION}"


@lru_cache(64)  # claiming a name needs its skeletons many times
def skeletons(name: str) -> frozenset[str]:
    """Keys that names share if they look alike.

    The name as typed gives the standard's own key. NFKC and case folding each change how some letters look,
    as they turn a lunate sigma, which looks like C, into an ordinary sigma. Names are equal across both
    changes, so those forms give keys too.
    """
    with unicode.using(unicode.VERSIONS[-1]):
        forms = {name, unicodedata2.normalize("NFKC", name), name_key(name)}
        # Capital I looks like l, and names ignore case, so i and l count as the same letter.
        return frozenset(_skeleton(name_key(_skeleton(form))).replace("i", "l") for form in forms)


def imitates(one: str, other: str) -> bool:
    """Whether two names look alike by mixing scripts or by a rare letter, unlike "Ian" and "lan"."""
    if skeletons(one).isdisjoint(skeletons(other)):
        return False
    return any(len(_alphabets_of_difference(form(one), form(other))) != 1 for form in (name_key, str.lower))


def _alphabets_of_difference(one: str, other: str) -> set[str]:
    """The alphabets of what is left of both texts once their common start and end are taken off."""
    texts = [one, other]
    for _ in ("start", "end"):
        shared = len(list(takewhile(bool, map(eq, *texts))))
        texts = [text[shared:][::-1] for text in texts]
    return set(filter(None, map(_alphabet, "".join(texts).replace(" ", ""))))


def _skeleton(text: str) -> str:
    """The UTS #39 skeleton. It also decomposes the text itself, as the library's tables may be older."""
    from glyphguard import skeleton

    return str(unicodedata2.normalize("NFD", skeleton(unicodedata2.normalize("NFD", text))))


def _alphabet(character: str) -> str | None:
    """A character's script, or None for a mark. Characters that UTS #39 restricts form their own script."""
    from glyphguard import ucd

    if character.isascii():
        return "Latin"
    code = ord(character)
    if (script := ucd.script(code)) == "Inherited":
        return None
    is_rare = not ucd.is_identifier_allowed(code) or any(first <= code <= last for first, last in _PHONETIC)
    return f"rare {script}" if is_rare else script
