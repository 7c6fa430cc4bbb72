"""The runners of a worker's leases. The archiver is one more, in `services.platform.archiving`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from time import monotonic

from engine.messages import Lane
from events.redis.connection import Unavailable
from events.redis.keys import SHARDS, Shard
from events.store import due
from events.store.due import Lease, Terms
from services.platform.context import Context
from services.platform.work.dispatcher import Runner
from services.platform.work.due_work import DueWork
from services.platform.work.kinds import IDLE_EVERY_MS, Routine

_MOST_PER_SHARD = 16
_JOB_EVERY_S = 0.025  # queuing a job takes milliseconds, so streams that fall due within this time share one
_SLOW_JOB_EVERY_S = 0.05  # for payouts, which aren't urgent, and for large jobs
_TRY_AGAIN_S = 15
_LARGE_JOB = 8  # a job with this many leases counts as large


class QueueRunner(Runner):
    """Puts leases in queued jobs. It leases nothing while this worker is busy, so no lease waits in line."""

    poll_every_s = 5.0  # an append announces whatever is due sooner

    def __init__(
        self, work: DueWork, lanes: Sequence[Lane], enqueue: Callable[[list[Lease]], Awaitable[None]]
    ) -> None:
        self._work = work
        self._lanes = lanes
        self._enqueue = enqueue
        terms = Terms(tuple(lanes), _MOST_PER_SHARD, due.LEASE_MS, heartbeat_lane=Lane.CLOCK)
        self._terms = dict.fromkeys(SHARDS, terms)
        self._idle = asyncio.Event()
        self._idle.set()
        self._looked_at_s = 0.0
        self._busy_since_s: float | None = None

    def channels(self, shard: Shard) -> list[str]:
        return [shard.due(lane) for lane in self._lanes]

    def keeps_up(self) -> bool:
        """False once a job has outlasted its leases, as when this worker can't reach the queue.

        While that lasts, it is True again for a moment every 15 s, so that the worker gets another try.
        """
        busy_s = 0 if self._busy_since_s is None else monotonic() - self._busy_since_s
        return busy_s % _TRY_AGAIN_S < due.LEASE_MS / 1000

    async def ready(self) -> dict[Shard, Terms]:
        await self._idle.wait()
        self._looked_at_s = monotonic()
        return self._terms

    async def take(self, leases: list[Lease]) -> None:
        self._busy_since_s = self._busy_since_s or monotonic()
        await self._enqueue(leases)
        is_urgent = len(leases) < _LARGE_JOB and any(lease.lane != Lane.CHORE for lease in leases)
        await asyncio.sleep(
            self._looked_at_s + (_JOB_EVERY_S if is_urgent else _SLOW_JOB_EVERY_S) - monotonic()
        )

    async def run_job(self, leases: list[Lease]) -> None:
        """Runs a job from this worker's queue."""
        self._idle.clear()
        try:
            await self._work.run(leases)
        finally:
            self._busy_since_s = None
            self._idle.set()


class RoutineRunner(Runner):
    """Runs one routine directly. In a queued job, a long run would delay the clocks behind it."""

    poll_every_s = IDLE_EVERY_MS / 1000

    def __init__(self, context: Context, routine: Routine) -> None:
        self._database = context.database
        self._routine = routine
        self._work = DueWork(context, [routine])
        self._is_woken = True

    def channels(self, shard: Shard) -> Sequence[str]:
        return self._routine.woken_by if shard == self._routine.shard else ()

    def hear(self, message: bytes | None) -> int:
        self._is_woken = True
        return 0

    async def ready(self) -> dict[Shard, Terms]:
        """Makes the routine due if it was woken, or if Redis, being new or restored, has no entry for it."""
        shard, lane = self._routine.shard, self._routine.lane
        is_woken, self._is_woken = self._is_woken, False
        try:
            await due.add(self._database, shard, lane, f"{self._routine.kind}:{lane}", if_absent=not is_woken)
        except Unavailable:
            self._is_woken |= is_woken
        return {shard: Terms((lane,), most=1)}

    async def take(self, leases: list[Lease]) -> None:
        await asyncio.gather(self._work.run(leases), asyncio.sleep(self._routine.every_ms / 1000))
