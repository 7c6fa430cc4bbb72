"""Keeps the garbage collector's pauses short in a process that holds thousands of tables."""

import asyncio
import gc
import sys
from collections.abc import Callable

_YOUNG_EVERY_S = 0.1
_YOUNG_SCANS_PER_WEIGHING = 50
_SLACK_BLOCKS = 2_000_000  # memory blocks, about 150 MB
_BLOCKS_PER_HOLDING = 400


async def collect_on_a_timer(holdings: Callable[[], int]) -> None:
    """Collects garbage on a timer, in place of Python's own schedule. Start it once start-up is over.

    Python scans new objects when their number has grown. A move replaces objects one for one, so that scan
    comes late, is long, and delays the clocks. A full scan takes a second with ten thousand sockets, so it
    waits until the heap has doubled, beyond the growth of `holdings()`: sockets and cached streams.
    """
    gc.freeze()  # objects made during start-up are permanent, so never scan them
    gc.disable()
    try:
        live_blocks, held = sys.getallocatedblocks(), holdings()
        while True:
            for _ in range(_YOUNG_SCANS_PER_WEIGHING):
                await asyncio.sleep(_YOUNG_EVERY_S)
                gc.collect(1)
            explained = max(0, holdings() - held) * _BLOCKS_PER_HOLDING
            if sys.getallocatedblocks() > 2 * live_blocks + _SLACK_BLOCKS + explained:
                gc.collect()
                live_blocks, held = sys.getallocatedblocks(), holdings()
    finally:
        gc.enable()
