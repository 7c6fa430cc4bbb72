"""Writes this node's heartbeat to every shard. While no node writes one, no player is timed out."""

import asyncio
from collections.abc import Iterable
from functools import partial

from events.redis.keys import SHARDS, Shard
from services.api.proxies import Proxies
from services.platform.context import Context
from services.platform.telemetry import metrics, presence

BEAT_EVERY_S = 0.6


async def beat(context: Context) -> None:
    """Writes heartbeats regularly, and at once when a worker needs one to enforce a deadline."""
    beater = _Beater(context)
    for shard in SHARDS:
        context.pubsub.listen(shard.roll_call_channel, partial(beater.hear_roll_call, shard))
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(presence.keep_announcing(context.database, presence.API, partial(_status, context)))
        tasks.create_task(beater.answer(tasks))
        while True:
            beater.call(SHARDS)
            await asyncio.sleep(BEAT_EVERY_S)


async def _status(context: Context) -> dict[str, int | str | None]:
    return {"sockets": metrics.open_sockets(), "untrusted_proxy": context.shared(Proxies).untrusted}


class _Beater:
    """Writes heartbeats on request. A request that arrives during a write causes another write after it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._called: set[Shard] = set()
        self._awaited: set[Shard] = set()
        self._beating: set[Shard] = set()
        self._wakeup = asyncio.Event()

    def call(self, shards: Iterable[Shard]) -> None:
        self._called.update(shards)
        self._wakeup.set()

    def hear_roll_call(self, shard: Shard, _: bytes | None) -> None:
        self._awaited.add(shard)
        self.call([shard])

    async def answer(self, tasks: asyncio.TaskGroup) -> None:
        while True:
            await self._wakeup.wait()
            self._wakeup.clear()
            ready = self._called - self._beating
            self._called -= ready
            self._beating |= ready
            # A task for each group, so that one whose server hangs doesn't silence the others.
            for group in self._context.database.groups(ready):
                tasks.create_task(self._beat(group))

    async def _beat(self, shards: list[Shard]) -> None:
        awaited = self._awaited.intersection(shards)
        self._awaited -= awaited
        await self._context.clock.read_each(shards, awaited)  # a failed write rightly counts as an outage
        self._beating.difference_update(shards)
        if self._called:
            self._wakeup.set()
