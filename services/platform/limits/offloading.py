"""Runs in a child process what can't be split into short steps: verifications, decks and passwords."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar, TypeVarTuple

import anyio
from anyio import to_process

from services.platform.errors import Rejected
from services.platform.limits.fair_queue import FairQueue
from services.platform.processes.child_jobs import at_low_priority

Arguments = TypeVarTuple("Arguments")
Outcome = TypeVar("Outcome")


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
