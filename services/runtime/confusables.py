"""Which names look alike, by Unicode's table of confusables (UTS 39)."""

from functools import cache, lru_cache
from itertools import takewhile
from operator import eq

import unicodedata2

from engine import unicode
from engine.names import name_key

_PHONETIC = ((0x250, 0x2AF), (0x1D00, 0x1DBF), (0xA720, 0xA7FF), (0xAB30, 0xAB6F))
"""Letters that Unicode counts as Latin, though they are nearly always used as look-alikes of it."""


@lru_cache(64)  # taking a name asks for its own many times
def skeletons(name: str) -> frozenset[str]:
    """Keys that names share if they look alike. A capital may give a second, as a Greek N does."""
    with unicode.using(unicode.VERSIONS[-1]):
        forms = unicodedata2.normalize("NFKC", name), name_key(name)
        # A capital I is drawn as an l, and names are equal in any case.
        return frozenset(_skeleton(name_key(_skeleton(form))).replace("i", "l") for form in forms)


def imitates(one: str, other: str) -> bool:
    """Whether they look alike by way of another script. "Ian" and "lan" are both honest."""
    if skeletons(one).isdisjoint(skeletons(other)):
        return False
    keys = [name_key(one), name_key(other)]
    for _ in ("start", "end"):
        shared = len(list(takewhile(bool, map(eq, *keys))))
        keys = [key[shared:][::-1] for key in keys]
    return len({_script(character) for character in "".join(keys).replace(" ", "")} - {"INHERITED"}) != 1


def _skeleton(text: str) -> str:
    decomposed: str = unicodedata2.normalize("NFD", text)
    return decomposed.translate(_prototypes())


def _script(character: str) -> str:
    from confusable_homoglyphs import categories

    if any(first <= ord(character) <= last for first, last in _PHONETIC):
        return "PHONETIC"
    return "LATIN" if character.isascii() else str(categories.alias(character))


@cache
def _prototypes() -> dict[int, str]:
    """What each character looks like. The library lists each pair both ways round."""
    from confusable_homoglyphs.confusables import confusables_data  # here, since it is slow to load

    alike: dict[str, list[str]] = {}
    for text, others in confusables_data.items():
        alike.setdefault(text.strip("\u200e"), []).extend(other["c"].strip("\u200e") for other in others)

    def rank(text: str) -> tuple[int, int, str]:
        return -len(alike[text]), -len(text), text

    return {
        ord(text): unicodedata2.normalize("NFD", min(text, *others, key=rank))
        for text, others in alike.items()
        if len(text) == 1
    }
