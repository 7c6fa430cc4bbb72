"""Hashes and checks passwords. Each takes some 30 ms, so an API node runs them in a child process."""

import unicodedata2
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # Argon2id, as OWASP advises


def hashed(password: str) -> str:
    return _HASHER.hash(_as_typed_anywhere(password))


def matches(password_hash: str, password: str) -> bool:
    try:
        return _HASHER.verify(password_hash, _as_typed_anywhere(password))
    except VerifyMismatchError:
        return False


def _as_typed_anywhere(password: str) -> str:
    """Keyboards differ in whether an accent is a character of its own."""
    return str(unicodedata2.normalize("NFKC", password))
