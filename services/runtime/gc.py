"""Keeps the garbage collector's pauses short in a process that holds thousands of tables."""

import asyncio
import gc
import sys

_YOUNG_EVERY_S = 0.1
_YOUNG_SCANS_PER_WEIGHING = 50
_SLACK_BLOCKS = 2_000_000  # about 150 MB


async def collect_on_a_timer() -> None:
    """Collects garbage at fixed intervals.

    Takes over from Python's own schedule. Start it once start-up is over.

    Python scans the young when their number has grown. A move replaces objects one for one, so that number
    stands still while every table's state turns young, and the scan that comes at last holds up the clocks. A
    scan of everything takes a second with ten thousand sockets, so it waits until the heap has doubled.
    """
    gc.freeze()  # what start-up made lives for ever
    gc.disable()
    try:
        live_blocks = sys.getallocatedblocks()
        while True:
            for _ in range(_YOUNG_SCANS_PER_WEIGHING):
                await asyncio.sleep(_YOUNG_EVERY_S)
                gc.collect(1)
            if sys.getallocatedblocks() > 2 * live_blocks + _SLACK_BLOCKS:
                gc.collect()
                live_blocks = sys.getallocatedblocks()
    finally:
        gc.enable()
