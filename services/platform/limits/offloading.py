"""Runs in a child process what can't be split into short steps: verifications, decks and passwords."""

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

import anyio
from anyio import to_process

from services.platform.errors import Rejected, TooMany
from services.platform.processes.child_jobs import at_low_priority

Arguments = TypeVarTuple("Arguments")
Outcome = TypeVar("Outcome")


class FairQueue:
    """Serves one job at a time. Addresses take turns, so none waits for two jobs of another address."""

    def __init__(self, what: str, *, most_per_address: int, most: int) -> None:
        self._what = what
        self._most_per_address, self._most = most_per_address, most
        self._present: Counter[str] = Counter()
        self._heads: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._server = asyncio.Lock()

    @asynccontextmanager
    async def served(self, address: str) -> AsyncIterator[None]:
        if self._present[address] >= self._most_per_address or self._present.total() >= self._most:
            raise TooMany("rate_limited", f"Too many {self._what} are waiting. Try again soon.", 1)
        self._present[address] += 1
        try:
            # Only the first job in an address's own queue joins the shared queue.
            async with self._heads.setdefault(address, asyncio.Lock()), self._server:
                yield
        finally:
            self._present -= Counter([address])


class Offloader:
    """Runs one job at a time in a child process. Addresses take turns, and a job may take `within_s`."""

    def __init__(self, what: str, *, most_per_address: int, most: int, within_s: int) -> None:
        self._queue = FairQueue(what, most_per_address=most_per_address, most=most)
        self._within_s = within_s

    async def run(
        self, address: str, work: Callable[[*Arguments], Outcome], *arguments: *Arguments
    ) -> Outcome:
        os.environ["PYTHONSAFEPATH"] = "1"  # keeps the current folder off the child's import path
        async with self._queue.served(address):
            with anyio.move_on_after(self._within_s):
                unshared = anyio.CapacityLimiter(1)  # anyio's own would allow one job for each core
                job = partial(at_low_priority, partial(work, *arguments))
                return await to_process.run_sync(job, cancellable=True, limiter=unshared)
        raise Rejected(503, "too_slow", f"That took over {self._within_s} s, and was given up.")


SHORT_JOBS = Offloader("decks and verifications", most_per_address=64, most=512, within_s=30)
