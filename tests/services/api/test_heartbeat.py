import asyncio
from types import SimpleNamespace

from events.redis.keys import SHARDS
from services.api import heartbeat
from tests.processes import PATIENCE_S


async def test_a_roll_call_that_comes_during_a_beat_gets_a_beat_of_its_own(cluster, monkeypatch):
    monkeypatch.setattr(heartbeat, "BEAT_EVERY_S", 3600)
    listeners, beats = {}, asyncio.Queue()

    async def read_each(shards, awaited_in):
        if SHARDS[0] in shards:
            beats.put_nowait(answered := asyncio.Event())
            await answered.wait()

    context = SimpleNamespace(
        database=cluster.context.database,
        pubsub=SimpleNamespace(listen=listeners.setdefault),
        clock=SimpleNamespace(read_each=read_each),
        shared=cluster.context.shared,
    )
    beating = asyncio.create_task(heartbeat.beat(context))
    async with asyncio.timeout(PATIENCE_S):
        first = await beats.get()
        for _ in range(3):
            listeners[SHARDS[0].roll_call_channel](b"")
        first.set()
        (await beats.get()).set()
    await asyncio.sleep(0.01)
    assert beats.empty()
    beating.cancel()
