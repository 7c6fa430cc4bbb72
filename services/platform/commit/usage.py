"""Charges the bytes that commits store to whoever caused them."""

from collections.abc import Callable
from contextvars import ContextVar

payer: ContextVar[Callable[[int], object] | None] = ContextVar("payer", default=None)
"""Called with the size of each commit that the current task is about to append. It raises to refuse one."""


def charge(size_bytes: int) -> None:
    if pay := payer.get():
        pay(size_bytes)
