"""Gives each address a small share of each round of the event loop, so that nobody waits long for another.

A rate can't do this, since it counts requests and not what they cost. Here an address only ever queues
behind itself:

- A few of its requests and frames begin in each round, and a bounded volume of its updates is pushed.
- Work that calls `pace` is costly. A few such jobs are in progress at once, which bounds their memory, and
  they take turns of a few milliseconds.
"""

import asyncio
from collections import deque
from time import monotonic, thread_time

from events.store import pacing

STARTS_PER_ROUND = 4
COSTLY_AT_ONCE = 16
URGENT_AT_ONCE = 4  # besides those, so that stalled downloads stop no command or page
LARGEST_PUSH_BYTES = 32 * 1024

_PUSHED_BYTES_PER_ROUND = 512 * 1024
_SYSTEM_CALL_AS_BYTES = 4096
_TURN_S = 0.002
_TURN_LAPSES_S = 0.02  # or a job that waits for the archive, or for its client, would hold up the rest


class Share:
    """What one address may do in a round of the event loop."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.places = asyncio.Semaphore(COSTLY_AT_ONCE)
        self.urgent_places = asyncio.Semaphore(URGENT_AT_ONCE)
        self.turns = _Turns(self.loop)
        self.waiting = 0
        """Its jobs that wait for a place."""
        self._started = self._pushed_bytes = 0
        self._starters: deque[asyncio.Future[None]] = deque()

    async def begin(self) -> None:
        """Waits for a round in which another request or frame may begin."""
        if self._started < STARTS_PER_ROUND:
            self._spend(starts=1)
        else:
            self._starters.append(starter := self.loop.create_future())
            await starter

    async def take_place(self, is_urgent: bool) -> asyncio.Semaphore:
        """Gives what to release it to."""
        places = self.urgent_places if is_urgent and self.places.locked() else self.places
        self.waiting += 1
        try:
            await places.acquire()
        finally:
            self.waiting -= 1
        return places

    def may_push(self, size_bytes: int) -> bool:
        """Whether an update may be written at once. If not, sending it is a costly job."""
        if size_bytes > LARGEST_PUSH_BYTES or self._pushed_bytes >= _PUSHED_BYTES_PER_ROUND:
            return False
        self._spend(pushed_bytes=size_bytes + _SYSTEM_CALL_AS_BYTES)
        return True

    def _spend(self, starts: int = 0, pushed_bytes: int = 0) -> None:
        if not (self._started or self._pushed_bytes):
            self.loop.call_soon(self._next_round)
        self._started += starts
        self._pushed_bytes += pushed_bytes

    def _next_round(self) -> None:
        self._started = self._pushed_bytes = 0
        while self._starters and self._started < STARTS_PER_ROUND:
            if not (starter := self._starters.popleft()).cancelled():
                starter.set_result(None)
                self._spend(starts=1)


class _Turns:
    """Lets one job at a time go on, in rotation."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._queue: deque[tuple[object, asyncio.Future[None]]] = deque()
        self._holder: object | None = None
        self._ends_s = self._cpu_s = 0.0
        self._next: asyncio.Handle | None = None

    async def take(self, job: object) -> None:
        if self._holder is job and monotonic() < self._ends_s:
            return
        self._queue.append((job, turn := self._loop.create_future()))
        self.give_up(job)
        self._next = self._next or self._loop.call_soon(self._hand_on)
        await turn

    def give_up(self, job: object) -> None:
        if self._holder is job and self._next:
            self._next.cancel()
            self._holder = None
            # A step that couldn't be split is followed by as long a rest, so that no move meets two.
            used_s = thread_time() - self._cpu_s
            self._next = self._loop.call_later(used_s if used_s > 2 * _TURN_S else 0, self._hand_on)

    def _hand_on(self) -> None:
        self._next = None
        while self._queue and not self._next:
            job, turn = self._queue.popleft()
            if not turn.cancelled():
                turn.set_result(None)
                self._holder, self._ends_s, self._cpu_s = job, monotonic() + _TURN_S, thread_time()
                self._next = self._loop.call_later(_TURN_LAPSES_S, self.give_up, job)


class Job:
    """Paces what the current task does within the block. With no share, limits are off."""

    def __init__(self, share: Share | None, is_urgent: bool = False) -> None:
        self.place: asyncio.Semaphore | None = None
        self._is_urgent = is_urgent
        self._share = share
        self._entering = asyncio.Lock()  # a job may have several tasks
        self._is_over = False

    def __enter__(self) -> "Job":
        self._token = pacing.pacer.set(self if self._share else None)
        return self

    def __exit__(self, *_: object) -> None:
        pacing.pacer.reset(self._token)
        self.finish()

    def finish(self) -> None:
        self._is_over = True
        self.step_aside()

    async def take_turn(self) -> None:
        """For a step that holds little memory, and so needs no place."""
        if self._share:
            await self._share.turns.take(self)

    def end_turn(self) -> None:
        if self._share:
            self._share.turns.give_up(self)

    def step_aside(self) -> None:
        """Gives up its turn and its place, before a long wait in which it holds nothing."""
        self.end_turn()
        if self.place:
            self.place.release()
            self.place = None

    async def reserve(self) -> None:
        if self._share and not (self.place or self._is_over):
            async with self._entering:
                self.place = self.place or await self._share.take_place(self._is_urgent)
        if self._is_over:  # it left a task behind, which others may be waiting for
            self.step_aside()

    async def pace(self) -> None:
        await self.reserve()
        if not self._is_over:
            await self.take_turn()
