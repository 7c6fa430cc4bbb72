import asyncio

from engine.table.commands import Leave
from services.api import rooms as rooms_module
from services.api.rooms import Rooms
from services.commands import submit
from tests.processes import PATIENCE_S


async def test_a_commit_that_was_never_announced_reaches_its_watchers_all_the_same(cluster, monkeypatch):
    monkeypatch.setattr(rooms_module, "QUIET_S", 0.1)
    table, [ann, _] = await cluster.seated("Ann", "Bob")
    deaf = cluster.node()  # its feed isn't running
    rooms = Rooms(deaf)
    with rooms.watch(await deaf.tables.read(table)) as (room, bell):
        missed = await submit(cluster.house, table, ann, Leave())
        assert room.latest.head != missed.head
        sweeping = asyncio.create_task(rooms.sweep())
        async with asyncio.timeout(PATIENCE_S):
            while room.latest.head != missed.head:
                bell.clear()
                await bell.wait()
        sweeping.cancel()
