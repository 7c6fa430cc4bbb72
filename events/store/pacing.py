"""Lets long reads share their process with other work.

A long read calls `pace` between its steps. How long that waits is decided by the current task's `pacer`: on
an API node, the scheduler of the caller's address.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextvars import ContextVar
from typing import Protocol

from events.log.record import StoredRecord

_STEP_BYTES = 8192


class Pacer(Protocol):
    async def pace(self) -> None: ...

    async def reserve(self) -> None: ...


pacer: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def pace() -> Awaitable[None]:
    """Waits until the current task may take its next costly step. With no pacer, it only lets others run."""
    current = pacer.get()
    return current.pace() if current else asyncio.sleep(0)


async def reserve() -> None:
    """Waits for a slot: the right to hold a page of records in memory, however large they turn out to be."""
    if current := pacer.get():
        await current.reserve()


async def paced(
    records: Iterable[StoredRecord], step_bytes: int = _STEP_BYTES
) -> AsyncIterator[StoredRecord]:
    """Yields the records, and paces after every `step_bytes` of them."""
    size = 0
    for stored in records:
        if (size := size + stored.size) > step_bytes:
            size = 0
            await pace()
        yield stored


class Mutex(asyncio.Lock):
    """An asyncio lock whose holder never waits for a slot. Use it for any lock that is held across a read.

    The tasks that wait for the lock may have every slot, so a holder that waited for one would deadlock. By
    default, pacing is off for the holder. With `paced=True`, for long work, the slot is reserved first.
    """

    def __init__(self, *, paced: bool = False) -> None:
        super().__init__()
        self._is_paced = paced

    async def __aenter__(self) -> None:
        if self._is_paced:
            await reserve()
        await self.acquire()
        self._token = pacer.set(pacer.get() if self._is_paced else None)

    async def __aexit__(self, *_: object) -> None:
        pacer.reset(self._token)
        self.release()
