"""Turns the due set into jobs. RQ's own scheduler counts in whole seconds, which is no use for a clock."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from engine.messages import Lane
from events.redis.keys import SHARDS, Shard
from events.store import due
from events.store.due import Lease
from services.platform.context import Context

_LOOK_EVERY_S = 0.5  # appends wake us for anything that is due sooner
_JOB_EVERY_S = 0.025  # a job costs RQ some milliseconds, so streams that fall due together share one
_SLOW_JOB_EVERY_S = 0.05  # for payouts, to which nobody counts milliseconds, and for a crowd
_CROWD = 8  # streams in one job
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
            groups = self._context.database.groups(ripe)
            leases = [lease for found in await asyncio.gather(*map(self._lease, groups)) for lease in found]
            if leases:
                await self._enqueue(leases)
                is_prompt = len(leases) < _CROWD and any(lease.lane != Lane.CHORE for lease in leases)
                await asyncio.sleep(began + (_JOB_EVERY_S if is_prompt else _SLOW_JOB_EVERY_S) - loop.time())

    def _wake(self, shard: Shard, due_at: bytes | None) -> None:
        self._expect(shard, int(due_at or 0))
        self._woken.set()
        self._answered[shard].set()

    def _expect(self, shard: Shard, due_at: int) -> None:
        self._look_at[shard] = min(self._look_at[shard], due_at / 1000 - self._skew_s[shard])

    async def _lease(self, shards: list[Shard]) -> list[Lease]:
        # Rounding to one beat makes an idle worker look at all shards together, in one exchange.
        look_at = (asyncio.get_running_loop().time() // _LOOK_EVERY_S + 1) * _LOOK_EVERY_S
        self._look_at |= dict.fromkeys(shards, look_at)
        leases, called = await self._look(shards)
        if called:
            with suppress(TimeoutError):
                async with asyncio.timeout(_ROLL_CALL_S):
                    for shard in called:
                        await self._answered[shard].wait()
            self._look_at |= dict.fromkeys(called, look_at)  # this look is the one that they woke us for
            leases += (await self._look(called))[0]
        return leases

    async def _look(self, shards: list[Shard]) -> tuple[list[Lease], list[Shard]]:
        """New leases, and the shards where a clock is due but must wait for a heartbeat."""
        for shard in shards:
            self._answered[shard].clear()
        found = await due.lease(self._context.database, shards, self._lanes, {Lane.CLOCK}, _MOST_PER_SHARD)
        now_s = asyncio.get_running_loop().time()
        for shard, leased in found.items():
            self._skew_s[shard] = leased.now / 1000 - now_s
            if leased.next_due_at is not None:
                self._expect(shard, leased.next_due_at)
        leases = [lease for leased in found.values() for lease in leased.leases]
        return leases, [shard for shard, leased in found.items() if leased.called_roll]
