"""Judges, hashes and checks passwords. That is slow, so an API node does it in a child process."""

from collections.abc import Sequence
from string import punctuation

import unicodedata2
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # Argon2id, as OWASP advises

_FEWEST_GUESSES = 10**6
# zxcvbn tries every way to read symbols as letters, which takes seconds for a long password with many.
_FEW_SYMBOLS = 4
_LONGEST_ESTIMATED, _LONGEST_ESTIMATED_WITH_MANY_SYMBOLS = 32, 12


def is_guessable(password: str, names: Sequence[str]) -> bool:
    """Whether a password is common, a simple pattern or one of these names, or close to such a one."""
    from zxcvbn import zxcvbn  # imported here, so that only the child process loads its word lists

    typed = _as_typed_anywhere(password)
    words = [form for name in map(_as_typed_anywhere, names) for form in (name, _letters(name)) if form]
    if typed in words or _letters(typed) in words:
        return True
    has_few_symbols = len(set(typed) & set(punctuation)) <= _FEW_SYMBOLS
    longest = _LONGEST_ESTIMATED if has_few_symbols else _LONGEST_ESTIMATED_WITH_MANY_SYMBOLS
    if len(typed) > longest:
        typed = typed[: (typed * 2).index(typed, 1)]  # reduces "abcabc" to "abc"
    pieces = (typed[start : start + longest] for start in range(0, len(typed), longest))
    return all(zxcvbn(piece, words)["guesses"] < _FEWEST_GUESSES for piece in pieces)


def are_same(one: str, other: str) -> bool:
    return _as_typed_anywhere(one) == _as_typed_anywhere(other)


def hashed(password: str) -> str:
    return _HASHER.hash(_as_typed_anywhere(password))


def matches(password_hash: str, password: str) -> bool:
    try:
        return _HASHER.verify(password_hash, _as_typed_anywhere(password))
    except VerifyMismatchError:
        return False


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _as_typed_anywhere(password: str) -> str:
    """Normalises a password, since keyboards differ in whether an accent is a separate character."""
    return str(unicodedata2.normalize("NFKC", password))
