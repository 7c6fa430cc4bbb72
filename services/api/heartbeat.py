"""Tells every shard that players can reach the service. While no node does, nobody is timed out."""

import asyncio
from functools import partial

from events.keys import SHARDS, Shard
from services.house import House

BEAT_EVERY_S = 0.5


async def beat(house: House) -> None:
    """Beats regularly, and at once when a worker has a deadline to enforce and calls the roll."""
    beating: dict[Shard, asyncio.Task[object]] = {}

    def answer(shard: Shard, _: bytes | None = None) -> None:
        # A task for each shard, so that one whose server hangs doesn't silence the others.
        if shard not in beating:
            beating[shard] = asyncio.create_task(house.pulse.take(shard))
            beating[shard].add_done_callback(partial(forget, shard))

    def forget(shard: Shard, task: asyncio.Task[object]) -> None:
        del beating[shard]
        if not task.cancelled():
            task.exception()  # a beat that fails is the silence that it ought to be

    for shard in SHARDS:
        house.feed.listen(shard.roll_call_channel, partial(answer, shard))
    while True:
        for shard in SHARDS:
            answer(shard)
        await asyncio.sleep(BEAT_EVERY_S)
