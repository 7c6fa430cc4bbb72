"""The runners of a worker's leases. The archiver is one more, in `services.platform.archiving`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from time import monotonic

from engine.messages import Lane
from events.redis.connection import Unavailable
from events.redis.keys import SHARDS, Shard
from events.store import due
from events.store.due import Lease, Terms
from services.platform.context import Context
from services.platform.work.due_work import DueWork
from services.platform.work.kinds import Routine

_MOST_PER_SHARD = 16
_JOB_EVERY_S = 0.025  # queuing a job takes milliseconds, so streams that fall due within this time share one
_SLOW_JOB_EVERY_S = 0.05  # for payouts, which aren't urgent, and for large jobs
_LARGE_JOB = 8  # a job with this many leases counts as large


class QueueRunner:
    """Puts leases in queued jobs. It leases nothing while this worker is busy, so no lease waits in line."""

    def __init__(
        self, work: DueWork, lanes: Sequence[Lane], enqueue: Callable[[list[Lease]], Awaitable[None]]
    ) -> None:
        self._work = work
        self._enqueue = enqueue
        terms = Terms(tuple(lanes), _MOST_PER_SHARD, due.LEASE_MS, heartbeat_lane=Lane.CLOCK)
        self._terms = dict.fromkeys(SHARDS, terms)
        self._idle = asyncio.Event()
        self._idle.set()
        self._looked_at_s = 0.0

    async def ready(self) -> dict[Shard, Terms]:
        await self._idle.wait()
        self._looked_at_s = monotonic()
        return self._terms

    async def take(self, leases: list[Lease]) -> None:
        await self._enqueue(leases)
        is_urgent = len(leases) < _LARGE_JOB and any(lease.lane != Lane.CHORE for lease in leases)
        await asyncio.sleep(
            self._looked_at_s + (_JOB_EVERY_S if is_urgent else _SLOW_JOB_EVERY_S) - monotonic()
        )

    async def run_job(self, leases: list[Lease]) -> None:
        """Runs a job from the queue, which any worker may have put there."""
        self._idle.clear()
        try:
            await self._work.run(leases)
        finally:
            self._idle.set()


class RoutineRunner:
    """Runs one routine directly. In a queued job, a long run would delay the clocks behind it."""

    def __init__(self, context: Context, routine: Routine) -> None:
        self._database = context.database
        self._routine = routine
        self._work = DueWork(context, [routine])
        self._has_just_run = False

    async def ready(self) -> dict[Shard, Terms]:
        shard, lane = self._routine.shard, self._routine.lane
        if not self._has_just_run:  # a new, restored or emptied Redis has no entry for the routine
            with suppress(Unavailable):
                await due.add(self._database, shard, lane, f"{self._routine.kind}:{lane}", if_absent=True)
        self._has_just_run = False
        return {shard: Terms((lane,), most=1)}

    async def take(self, leases: list[Lease]) -> None:
        await asyncio.gather(self._work.run(leases), asyncio.sleep(self._routine.every_ms / 1000))
        self._has_just_run = True
