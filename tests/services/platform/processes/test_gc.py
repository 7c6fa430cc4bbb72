import asyncio
import gc
import weakref

import pytest

from services.platform.processes import gc as collector
from tests.processes import PATIENCE_S


class Knot:
    def __init__(self):
        self.itself = self


@pytest.fixture
async def collecting(monkeypatch):
    monkeypatch.setattr(collector, "_YOUNG_EVERY_S", 0.001)
    monkeypatch.setattr(collector, "_YOUNG_SCANS_PER_WEIGHING", 1)
    blocks = [1000, 0]  # and holdings
    monkeypatch.setattr(collector.sys, "getallocatedblocks", lambda: blocks[0])
    task = asyncio.create_task(collector.collect_on_a_timer(lambda: blocks[1]))
    await asyncio.sleep(0)
    yield blocks
    task.cancel()
    await asyncio.wait([task])
    gc.unfreeze()
    assert gc.isenabled()


def freed(knot):
    gone = asyncio.Event()
    weakref.finalize(knot, gone.set)
    return gone


async def test_young_garbage_goes_soon_and_old_garbage_once_the_heap_has_grown_for_no_reason(collecting):
    old = Knot()
    old_is_freed = freed(old)
    await asyncio.wait_for(freed(Knot()).wait(), PATIENCE_S)
    del old
    collecting[:] = 10**7, 10**5
    for _ in range(3):
        await asyncio.wait_for(freed(Knot()).wait(), PATIENCE_S)
    assert not old_is_freed.is_set()
    collecting[1] = 0
    await asyncio.wait_for(old_is_freed.wait(), PATIENCE_S)
