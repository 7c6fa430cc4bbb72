"""Counts the bytes that commits store: against whoever caused them, and for each stream."""

from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar

payer: ContextVar[Callable[[int], object] | None] = ContextVar("payer", default=None)
"""Is called with the size of each commit that the current task is about to append. It raises to refuse."""

written: Counter[str] = Counter()
"""The bytes that this process has lately added to each table, by its stream's name."""


def charge(size_bytes: int) -> None:
    if pay := payer.get():
        pay(size_bytes)
