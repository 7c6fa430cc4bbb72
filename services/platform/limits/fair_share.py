"""Gives each address a small share of a node's time and memory, so that its load delays only itself.

A rate limit can't do this, since it counts requests and not what they cost.
"""

import asyncio

from events.store import pacing
from services.platform.limits.rounds import RoundBudget
from services.platform.limits.time_slices import TimeSlices

STARTS_PER_ROUND = 4
SLOTS = 16
URGENT_SLOTS = 4  # extra slots, so that stalled downloads can't block a command or a page
LARGEST_PUSH_BYTES = 32 * 1024
_PUSHED_BYTES_PER_ROUND = 512 * 1024
_SYSTEM_CALL_AS_BYTES = 4096


class Share:
    def __init__(self) -> None:
        self.starts = RoundBudget(STARTS_PER_ROUND)
        """How many requests and frames may begin in a round of the event loop."""
        self.slices = TimeSlices()
        self.waiting_for_slots = 0
        self._pushes = RoundBudget(_PUSHED_BYTES_PER_ROUND)
        self._slots, self._urgent_slots = asyncio.Semaphore(SLOTS), asyncio.Semaphore(URGENT_SLOTS)

    def may_push(self, size_bytes: int) -> bool:
        """Whether a frame may be written at once. If not, sending it needs a time slice."""
        return size_bytes <= LARGEST_PUSH_BYTES and self._pushes.spend(size_bytes + _SYSTEM_CALL_AS_BYTES)

    async def acquire_slot(self, is_urgent: bool) -> asyncio.Semaphore:
        """Waits for a slot, and returns the semaphore to which it must be released."""
        slots = self._urgent_slots if is_urgent and self._slots.locked() else self._slots
        self.waiting_for_slots += 1
        try:
            await slots.acquire()
        finally:
            self.waiting_for_slots -= 1
        return slots


class Job:
    """One request's or frame's work. Within its `with` block, it is the pacer of the current task.

    A job is free until it first calls `pace` or `reserve`. From then on it holds one of its address's slots,
    which bounds their memory, and runs in time slices. With no `share`, limits are off and nothing waits.
    """

    __slots__ = ("_acquiring", "_is_finished", "_is_urgent", "_share", "_token", "slot")

    def __init__(self, share: Share | None, is_urgent: bool = False) -> None:
        self.slot: asyncio.Semaphore | None = None
        self._share = share
        self._is_urgent = is_urgent
        self._acquiring: asyncio.Lock | None = None
        self._is_finished = False

    def __enter__(self) -> "Job":
        self._token = pacing.pacer.set(self if self._share else None)
        return self

    def __exit__(self, *_: object) -> None:
        pacing.pacer.reset(self._token)
        self.finish()

    async def reserve(self) -> None:
        if self._share and not (self.slot or self._is_finished):
            self._acquiring = self._acquiring or asyncio.Lock()  # a job's tasks share its one slot
            async with self._acquiring:
                self.slot = self.slot or await self._share.acquire_slot(self._is_urgent)
        if self._is_finished:  # this is a task that outlived the job, and must not keep a slot
            self.suspend()

    async def pace(self) -> None:
        await self.reserve()
        if not self._is_finished:
            await self.take_slice()

    async def take_slice(self) -> None:
        """Like `pace`, for a step that holds little memory and so needs no slot."""
        if self._share:
            await self._share.slices.take(self)

    def end_slice(self) -> None:
        if self._share:
            self._share.slices.end(self)

    def suspend(self) -> None:
        """Frees the job's time slice and slot. Call it before a long wait in which the job holds nothing."""
        self.end_slice()
        if self.slot:
            self.slot.release()
            self.slot = None

    def finish(self) -> None:
        self._is_finished = True
        self.suspend()
