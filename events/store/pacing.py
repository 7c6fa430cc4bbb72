"""Lets long reads share their process. They call `pace` between steps, and whoever began them sets it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import ContextVar

Pacer = Callable[[], Awaitable[None]]

pacer: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def pace() -> Awaitable[None]:
    """Waits until the current task may take its next costly step. By default, it only lets others run."""
    wait = pacer.get()
    return wait() if wait else asyncio.sleep(0)
