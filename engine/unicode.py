"""Unicode's tables at fixed versions, so that no verdict depends on the Python that runs it.

The rules use version 14. Logs exist whose names were judged by 15, 16 or 17, as Python 3.12 to 3.15 have
them, so those are here too. Unicode never changes how an assigned character is normalized or folded. So
an older version is the library's newer one, with the characters that came later taken as unassigned.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Literal

import unicodedata2

VERSIONS = (14, 15, 16, 17)

_ADDED_IN = {
    15: "10EFD-10EFF 11F41-11F42 13439-1343F 1E030-1E06D 1E08F 1E4EC-1E4EF",
    16: "0897 1C89 A7CB-A7CC A7DA A7DC 105C9 105D2 105DA 105E4 10D50-10D65 10D69-10D6D 11382-11385 1138B"
    " 1138E 11390-11391 113B8 113BB 113C2 113C5 113C7-113C9 113CE-113D0 1611E-16129 1612F 16D63"
    " 16D67-16D6A 1CCD6-1CCF9 1E5EE-1E5EF",
    17: "1ACF-1ADD 1AE0-1AEB A7CE A7D2 A7D4 A7F1 10EFA-10EFB 16EA0-16EB8 1E6E3 1E6E6 1E6EE-1E6EF 1E6F5",
    18: "0558 058B-058C 05C8-05C9 1ADE-1ADF 1AEC-1AF0 209D-209F A7DD A7E2 AB6C-AB6D 107BB-107BF 10ECB-10ECF"
    " 10EF0-10EF9 1B123-1B126 1D127-1D128 1D250-1D252 1D25B-1D25C 1D25F 1D280-1D281 1D6A6 1DF40 1DF48"
    " 1DF4A 1DF4D 1DF51 1DF68 1DF6A 1DF6C 1DF6E 1DF72 1DF74 1DF76 1DF78 1DF7A 1DF7C 1DF7E 1DF95 1DFCD-1DFFF",
}
"""The characters added in each version that combine, decompose, change when folded, or are invisible."""

_LATER_FOLDINGS = {
    **{capital: capital + 1 for capital in (0x1C89, 0xA7CC, 0xA7CE, 0xA7D2, 0xA7D4, 0xA7DA)},
    **{capital: capital + 0x20 for capital in range(0x10D50, 0x10D66)},
    **{capital: capital + 0x1B for capital in range(0x16EA0, 0x16EB9)},
    0xA7CB: 0x264,
    0xA7DC: 0x19B,
}
"""The case foldings of versions 16 and 17. The library has none, and an older Python lacks these."""

_NEVER_ASSIGNED = "\uffff"

_in_use = ContextVar("unicode_version", default=VERSIONS[0])


def version_in_use() -> int:
    return _in_use.get()


@contextmanager
def using(version: int) -> Iterator[None]:
    """Makes this module's functions use another Unicode version, in the current task or thread only."""
    token = _in_use.set(version)
    try:
        yield
    finally:
        _in_use.reset(token)


def category(character: str) -> str:
    return "Cn" if _later(version_in_use()).match(character) else unicodedata2.category(character)


def categories(text: str) -> set[str]:
    return set(map(unicodedata2.category, _later(version_in_use()).sub(_NEVER_ASSIGNED, text)))


def normalize(form: Literal["NFC", "NFKC"], text: str) -> str:
    if text.isascii():
        return text
    # Normalization stops at an unassigned character. `split` puts those at the odd indexes.
    parts = _later(version_in_use()).split(text)
    parts[::2] = [unicodedata2.normalize(form, part) for part in parts[::2]]
    return "".join(parts)


def casefold(text: str) -> str:
    if text.isascii():
        return text.lower()
    known = (ord(character) for character in set(text) if category(character) != "Cn")
    return text.translate({code: chr(_LATER_FOLDINGS.get(code, code)).casefold() for code in known})


@cache
def _later(version: int) -> re.Pattern[str]:
    """Matches one character that was added after this version."""
    spans = " ".join(added for since, added in _ADDED_IN.items() if since > version).split()
    ranges = "".join("-".join(chr(int(end, 16)) for end in span.split("-")) for span in spans)
    return re.compile(f"([{ranges}])")
