"""Rewrites msgspec's validation errors in words that the sender can understand."""

import re

from msgspec import ValidationError

_KINDS = {
    "int": "a whole number", "str": "text", "bool": "true or false", "array": "a list", "object": "an object",
    "null": "null", "float": "a number",
}  # fmt: skip

_WORDINGS = {
    r"Expected `\w+` of length >= 1": "{field} can't be empty",
    r"Expected `str` of length <= (\d+)": "{field} can have at most {} characters",
    r"Expected `array` of length <= (\d+)": "{field} can have at most {} items",
    r"Expected `array` of length >= (\d+)": "{field} needs at least {} items",
    r"Expected `int` >= (-?\d+)": "{field} must be at least {}",
    r"Expected `int` <= (-?\d+)": "{field} must be at most {}",
    r"Expected `str` matching regex .*": "{field} isn't in the right form",
    r"Invalid enum value (.*)": "{field} can't be {}",
    r"Object missing required field `(.*)`": "`{}` is missing{within}",
    r"Object contains unknown field `(.*)`": "there is no field `{}`{within}",
}


def explained(error: ValidationError) -> str:
    """Returns a sentence such as "`name` can't be empty". A message from `__post_init__` is kept as it is."""
    complaint, _, path = str(error).partition(" - at `$")
    path = path.removeprefix(".").removesuffix("`")
    field, within = (f"`{path}`", f" in `{path}`") if path else ("that", "")
    for pattern, wording in _WORDINGS.items():
        if found := re.fullmatch(pattern, complaint, re.DOTALL):
            return wording.format(*found.groups(), field=field, within=within)
    if found := re.fullmatch(r"Expected `([\w |]+)`, got `\w+`", complaint):
        return f"{field} must be {' or '.join(_KINDS.get(kind, kind) for kind in found[1].split(' | '))}"
    return complaint + within
