"""Round-robin scheduling of one address's costly jobs, in slices of a few milliseconds."""

import asyncio
from collections import deque
from time import monotonic, thread_time

_SLICE_S = 0.002
_SLICE_EXPIRES_S = 0.02  # a job that waits for the archive or its client loses its slice after this long


class TimeSlices:
    """Lets one job run at a time. A job calls `take` before each of its steps."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[object, deque[asyncio.Future[None]]] = {}
        """The waiting tasks of each job, with the jobs in the order of their next slices."""
        self._running: object | None = None
        self._slice_ends_s = self._cpu_at_start_s = 0.0
        self._timer: asyncio.Handle | None = None
        """Ends the running job's slice, or starts the next job's. None while no job runs or waits."""

    async def take(self, job: object) -> None:
        """Returns at once if the job's slice has time left. Otherwise waits for its next slice."""
        if self._running is job and monotonic() < self._slice_ends_s:
            return
        self._waiting.setdefault(job, deque()).append(started := self._loop.create_future())
        self.end(job)
        self._timer = self._timer or self._loop.call_soon(self._start_next)
        await started

    def end(self, job: object) -> None:
        """Ends the job's slice, if it is the one that is running."""
        if self._running is job and self._timer:
            self._timer.cancel()
            self._running = None
            # After a step overruns, pause for as long, so that no move waits behind two such steps.
            used_s = thread_time() - self._cpu_at_start_s
            self._timer = self._loop.call_later(used_s if used_s > 2 * _SLICE_S else 0, self._start_next)

    def _start_next(self) -> None:
        self._timer = None
        while self._waiting and not self._timer:
            if self._admit(job := next(iter(self._waiting))):
                self._running = job
                self._slice_ends_s, self._cpu_at_start_s = monotonic() + _SLICE_S, thread_time()
                self._timer = self._loop.call_later(_SLICE_EXPIRES_S, self.end, job)

    def _admit(self, job: object) -> bool:
        """Wakes one of the job's tasks, if any still waits. Its others go to the back of the line."""
        if not (tasks := deque(task for task in self._waiting.pop(job) if not task.cancelled())):
            return False
        tasks.popleft().set_result(None)
        if tasks:
            self._waiting[job] = tasks
            self._loop.call_soon(self._go_on, job)
        return True

    def _go_on(self, job: object) -> None:
        """A job's tasks share its slice. So when one stops to wait for Redis, the next needn't wait too."""
        if self._running is job and job in self._waiting:
            if monotonic() < self._slice_ends_s:
                self._admit(job)
            else:
                self.end(job)
