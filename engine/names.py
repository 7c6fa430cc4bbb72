"""Names that people choose for themselves and their tables."""

import unicodedata

from engine.messages import Malformed

MAX_NAME_LENGTH = 64

_JOINERS = "\u200c\u200d"  # invisible, but Persian and emoji need them
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"


def tidy_name(typed: str) -> str:
    """The name composed and single-spaced. Refuses what would disguise it or garble text around it."""
    name = unicodedata.normalize("NFC", typed.strip())
    for character in name:
        hidden = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        if (hidden and character not in _JOINERS) or character in _BLANK_LETTERS:
            raise Malformed("invalid_name", f"A name can't contain the invisible U+{ord(character):04X}.")
    name = " ".join(name.split())
    if not name_key(name) or len(name) > MAX_NAME_LENGTH:
        raise Malformed("invalid_name", f"A name has 1 to {MAX_NAME_LENGTH} characters.")
    return name


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, width or invisible joiners."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = (c for c in folded if c not in _JOINERS and not "\ufe00" <= c <= "\ufe0f")
    return " ".join("".join(visible).split())
