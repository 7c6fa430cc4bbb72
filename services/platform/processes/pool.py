"""A pool of processes for a command's CPU-bound jobs. It imports none of the server's libraries."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager


@contextmanager
def process_pool(size: int, set_up: Callable[[], None] | None = None) -> Iterator[ProcessPoolExecutor]:
    """Each process calls `set_up` first, and never outlives this one. Leaving the block drops queued jobs."""
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start, (set_up,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start(set_up: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so that Ctrl-C ends the process without a traceback
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if set_up:
        set_up()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
