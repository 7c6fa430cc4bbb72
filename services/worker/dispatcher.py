"""Turns the due set into jobs. RQ's own scheduler counts in whole seconds, which is no use for a clock."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from engine.messages import Lane
from events.redis.connection import Unavailable
from events.redis.keys import SHARDS, Shard
from events.store import due
from events.store.due import Lease
from services.context import Context

_LOOK_EVERY_S = 0.5  # appends wake us for anything that is due sooner
_JOB_EVERY_S = 0.025  # a job costs RQ some milliseconds, so streams that fall due together share one
_CHORE_JOB_EVERY_S = 0.05  # nobody is counting milliseconds to a payout
_ROLL_CALL_S = 0.015  # at most; a busy API node takes some milliseconds to answer
_MOST_PER_SHARD = 16


class Dispatcher:
    """Leases due streams and queues them, only while its worker is `idle`, so that no job waits in line."""

    def __init__(
        self,
        context: Context,
        lanes: Sequence[Lane],
        enqueue: Callable[[list[Lease]], Awaitable[None]],
        idle: asyncio.Event,
    ) -> None:
        self._idle = idle
        self._context = context
        self._lanes = lanes
        self._enqueue = enqueue
        self._look_at = dict.fromkeys(SHARDS, 0.0)
        """When to look at each shard next, by the event loop's clock."""
        self._skew_s = dict.fromkeys(SHARDS, 0.0)
        self._woken = asyncio.Event()
        self._answered = {shard: asyncio.Event() for shard in SHARDS}

    async def run(self) -> None:
        for shard in SHARDS:
            for lane in self._lanes:
                self._context.feed.listen(shard.due(lane), partial(self._wake, shard))
        loop = asyncio.get_running_loop()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(min(self._look_at.values())):
                    await self._woken.wait()
            await self._idle.wait()
            self._woken.clear()
            began = loop.time()
            ripe = [shard for shard, at in self._look_at.items() if at <= began + 0.001]
            leases = [lease for found in await asyncio.gather(*map(self._lease, ripe)) for lease in found]
            if leases:
                await self._enqueue(leases)
                urgent = any(lease.lane != Lane.CHORE for lease in leases)
                await asyncio.sleep(began + (_JOB_EVERY_S if urgent else _CHORE_JOB_EVERY_S) - loop.time())

    def _wake(self, shard: Shard, due_at: bytes | None) -> None:
        self._expect(shard, int(due_at or 0))
        self._woken.set()
        self._answered[shard].set()

    def _expect(self, shard: Shard, due_at: int) -> None:
        self._look_at[shard] = min(self._look_at[shard], due_at / 1000 - self._skew_s[shard])

    async def _lease(self, shard: Shard) -> list[Lease]:
        loop = asyncio.get_running_loop()
        # Rounding to one beat makes an idle worker look at all shards together, in one exchange.
        self._look_at[shard] = (loop.time() // _LOOK_EVERY_S + 1) * _LOOK_EVERY_S
        leases: list[Lease] = []
        with suppress(Unavailable):
            self._answered[shard].clear()
            for last_try in (False, True):
                leased = await due.lease(
                    self._context.database, shard, self._lanes, {Lane.CLOCK}, _MOST_PER_SHARD
                )
                leases += leased.leases
                if last_try or not leased.called_roll:
                    break
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._answered[shard].wait(), _ROLL_CALL_S)
            self._skew_s[shard] = leased.now / 1000 - loop.time()
            if leased.next_due_at is not None:
                self._expect(shard, leased.next_due_at)
        return leases
