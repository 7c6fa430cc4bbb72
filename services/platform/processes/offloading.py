"""Runs in a child process what can't be split into short steps: verifications, decks and passwords."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar, TypeVarTuple

import anyio
from anyio import to_process

from services.platform.http.problems import Rejected
from services.platform.limits.fair_queue import FairQueue
from services.platform.processes.child_jobs import at_low_priority

Arguments = TypeVarTuple("Arguments")
Outcome = TypeVar("Outcome")


class Offloader:
    """Runs one job at a time, from a fair queue."""

    def __init__(self, queue: FairQueue, within_s: int) -> None:
        self._queue = queue
        self._within_s = within_s
        os.environ["PYTHONSAFEPATH"] = "1"  # keeps the current folder off the children's import path

    async def run(
        self, address: str, work: Callable[[*Arguments], Outcome], *arguments: *Arguments
    ) -> Outcome:
        async with self._queue.served(address):
            with anyio.move_on_after(self._within_s):
                unshared = anyio.CapacityLimiter(1)  # anyio's own would allow one job for each core
                job = partial(at_low_priority, partial(work, *arguments))
                return await to_process.run_sync(job, cancellable=True, limiter=unshared)
        raise Rejected(503, "too_slow", f"That took over {self._within_s} s, and was given up.")


def for_short_jobs() -> Offloader:
    return Offloader(FairQueue("decks and verifications", most_per_address=64, most=512), within_s=30)


def for_long_jobs() -> Offloader:
    return Offloader(FairQueue("verifications of long games", most_per_address=4, most=16), within_s=300)


def for_passwords() -> Offloader:
    return Offloader(FairQueue("sign-ins", most_per_address=64, most=512), within_s=30)
