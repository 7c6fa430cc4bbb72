"""The dispatcher leases whatever falls due, and hands it to a runner.

RQ's own scheduler counts in whole seconds, which is too coarse for a player's clock.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from events.redis.keys import SHARDS, Shard
from events.store import due
from events.store.due import Lease, Terms
from services.platform.context import Context

_LOOK_EVERY_S = 0.5  # the polling interval; an append wakes the workers for anything due sooner
_ROLL_CALL_S = 0.015  # the longest wait for a heartbeat; a busy API node takes some milliseconds to answer


class Runner(Protocol):
    """What a dispatcher feeds: an RQ queue, a routine or the archiver."""

    async def ready(self) -> dict[Shard, Terms]:
        """Waits until the runner can take more work, and says what to lease in each shard."""

    async def take(self, leases: list[Lease]) -> None: ...


class Dispatcher:
    """Polls each shard when its next entry is due, when an append announces one, and twice a second."""

    def __init__(self, context: Context, runner: Runner, woken_by: Sequence[str] = ()) -> None:
        """`woken_by` are the lanes whose work is too urgent to wait for the next regular poll."""
        self._context = context
        self._runner = runner
        self._look_at = dict.fromkeys(SHARDS, 0.0)
        """When to poll each shard next, by the event loop's clock."""
        self._skew_s = dict.fromkeys(SHARDS, 0.0)
        """How far each shard's clock is ahead of the event loop's."""
        self._woken = asyncio.Event()
        self._answered = {shard: asyncio.Event() for shard in SHARDS}
        for shard in SHARDS:
            for lane in woken_by:
                context.pubsub.listen(shard.due(lane), partial(self._wake, shard))

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(min(self._look_at.values())):
                    await self._woken.wait()
            terms = await self._runner.ready()
            self._woken.clear()
            ripe_until = loop.time() + 0.001
            ripe = [shard for shard, at in self._look_at.items() if at <= ripe_until]
            # Rounding to a common tick makes an idle worker poll all shards together, in one round trip.
            beat = (ripe_until // _LOOK_EVERY_S + 1) * _LOOK_EVERY_S
            self._look_at |= dict.fromkeys(ripe, beat)
            groups = self._context.database.groups([shard for shard in ripe if shard in terms])
            found = await asyncio.gather(*(self._lease(group, terms, beat) for group in groups))
            if leases := [lease for some in found for lease in some]:
                await self._runner.take(leases)

    def _wake(self, shard: Shard, due_at: bytes | None) -> None:
        self._expect(shard, int(due_at or 0))
        self._woken.set()
        self._answered[shard].set()

    def _expect(self, shard: Shard, due_at: int) -> None:
        self._look_at[shard] = min(self._look_at[shard], due_at / 1000 - self._skew_s[shard])

    async def _lease(self, shards: list[Shard], terms: dict[Shard, Terms], beat: float) -> list[Lease]:
        """Leases what is due. Where a clock needs a heartbeat, it waits briefly for one and looks again."""
        leases, called = await self._look(shards, terms)
        if called:
            with suppress(TimeoutError):
                async with asyncio.timeout(_ROLL_CALL_S):
                    for shard in called:
                        await self._answered[shard].wait()
            # The heartbeats have asked for another poll. The next line does it, so cancel theirs.
            self._look_at |= dict.fromkeys(called, beat)
            leases += (await self._look(called, terms))[0]
        return leases

    async def _look(self, shards: list[Shard], terms: dict[Shard, Terms]) -> tuple[list[Lease], list[Shard]]:
        """Returns the new leases, and the shards where a clock is due but must wait for a heartbeat."""
        for shard in shards:
            self._answered[shard].clear()
        found = await due.lease(self._context.database, {shard: terms[shard] for shard in shards})
        now_s = asyncio.get_running_loop().time()
        for shard, leased in found.items():
            self._skew_s[shard] = leased.now / 1000 - now_s
            if leased.next_due_at is not None:
                self._expect(shard, leased.next_due_at)
        leases = [lease for leased in found.values() for lease in leased.leases]
        return leases, [shard for shard, leased in found.items() if leased.called_roll]
