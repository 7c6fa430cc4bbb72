"""The system's random bytes, fetched many at a time, since a system call for each salt adds up."""

import os

_SALT_BYTES = 16
_SALTS_AT_ONCE = 256

_unused: list[str] = []
os.register_at_fork(after_in_child=_unused.clear)


def salt() -> str:
    """128 random bits in hex. No two callers get the same bits, even across threads or a fork."""
    while True:
        try:
            return _unused.pop()
        except IndexError:
            _unused.extend(os.urandom(_SALT_BYTES * _SALTS_AT_ONCE).hex(" ", _SALT_BYTES).split())


def seed() -> str:
    """256 random bits in hex."""
    return salt() + salt()
