"""Lets long reads share their process. They wait between steps, at the pace of whoever began them."""

import asyncio
from collections.abc import Awaitable
from contextvars import ContextVar
from typing import Protocol


class Pacer(Protocol):
    async def pace(self) -> None: ...

    async def reserve(self) -> None: ...


pacer: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def pace() -> Awaitable[None]:
    """Waits until the current task may take its next costly step. By default, it only lets others run."""
    current = pacer.get()
    return current.pace() if current else asyncio.sleep(0)


async def reserve() -> None:
    """Waits until the current task may hold a page of records, however large they turn out to be."""
    if current := pacer.get():
        await current.reserve()
