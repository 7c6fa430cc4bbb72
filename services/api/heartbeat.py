"""Writes this node's presence, and its heartbeat to every shard. While no node beats, nobody is timed out."""

import asyncio
from contextlib import suppress
from functools import partial

from events.redis.keys import SHARDS, Shard
from services.context import Context
from services.runtime import metrics, presence

BEAT_EVERY_S = 0.5


async def beat(context: Context) -> None:
    """Beats regularly, and at once on a roll call from a worker that has a deadline to enforce."""
    calls = {shard: asyncio.Event() for shard in SHARDS}
    # A task for each shard, so that one whose server hangs doesn't silence the others.
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(presence.keep_announcing(context.database, presence.API, _status))
        for shard, called in calls.items():
            context.feed.listen(shard.roll_call_channel, partial(_call, called))
            tasks.create_task(_answer(context, shard, called))
        while True:
            for called in calls.values():
                called.set()
            await asyncio.sleep(BEAT_EVERY_S)


async def _status() -> presence.Status:
    return presence.Status(sockets=metrics.open_sockets())


def _call(called: asyncio.Event, _: bytes | None) -> None:
    called.set()


async def _answer(context: Context, shard: Shard, called: asyncio.Event) -> None:
    """Beats for each call. One that comes during a beat gets another, as that may have been too early."""
    while True:
        await called.wait()
        called.clear()
        with suppress(Exception):  # a beat that fails is the silence that it ought to be
            await context.clock.read(shard)
