"""Tells every shard that players can reach the service. While no node does, nobody is timed out."""

import asyncio
from contextlib import suppress
from functools import partial

from events.keys import SHARDS, Shard
from services.house import House

BEAT_EVERY_S = 0.5


async def beat(house: House) -> None:
    """Beats regularly, and at once when a worker has a deadline to enforce and calls the roll."""
    calls = {shard: asyncio.Event() for shard in SHARDS}
    # A task for each shard, so that one whose server hangs doesn't silence the others.
    async with asyncio.TaskGroup() as tasks:
        for shard, called in calls.items():
            house.feed.listen(shard.roll_call_channel, partial(_call, called))
            tasks.create_task(_answer(house, shard, called))
        while True:
            for called in calls.values():
                called.set()
            await asyncio.sleep(BEAT_EVERY_S)


def _call(called: asyncio.Event, _: bytes | None) -> None:
    called.set()


async def _answer(house: House, shard: Shard, called: asyncio.Event) -> None:
    """A call that comes during a beat gets another, since that one may have come before the deadline."""
    while True:
        await called.wait()
        called.clear()
        with suppress(Exception):  # a beat that fails is the silence that it ought to be
            await house.pulse.take(shard)
