"""The committed shuffle. docs/log-format.md states the same algorithm for independent checkers."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import count
from struct import unpack

import msgspec

_WORD_RANGE = 2**32


def commitment(seed: str) -> str:
    return sha256(seed.encode()).hexdigest()


def key(seed: str, entropy: Iterable[str]) -> str:
    """Hashes the service's seed with each player's entropy. A JSON array keeps the inputs distinct."""
    return sha256(msgspec.json.encode([seed, *entropy])).hexdigest()


def shuffled(cards: Iterable[str], key: str, counter: int) -> tuple[str, ...]:
    """A Fisher-Yates shuffle. It sorts the cards first, so the order that they arrive in has no effect."""
    deck = sorted(cards)
    words = _words(key, counter)
    for last in range(len(deck) - 1, 0, -1):
        other = _below(last + 1, words)
        deck[last], deck[other] = deck[other], deck[last]
    return tuple(deck)


def lot(among: int, key: str, counter: int) -> int:
    """One of 0 to `among` - 1, each equally likely."""
    return _below(among, _words(key, counter))


def _words(key: str, counter: int) -> Iterator[int]:
    for block in count():
        yield from unpack(">8I", sha256(f"{key}:{counter}:{block}".encode()).digest())


def _below(bound: int, words: Iterator[int]) -> int:
    # Words past the last whole multiple of `bound` would favour small results, so they are skipped.
    limit = _WORD_RANGE - _WORD_RANGE % bound
    while (word := next(words)) >= limit:
        pass
    return word % bound
