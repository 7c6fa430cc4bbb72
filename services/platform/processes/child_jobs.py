"""How an API node's child process runs a job. It is apart from the API, which the child needn't import."""

import os
import signal
from collections.abc import Callable
from typing import TypeVar

Outcome = TypeVar("Outcome")

_NICENESS = 15


def at_low_priority(work: Callable[[], Outcome]) -> Outcome:
    os.nice(max(0, _NICENESS - os.nice(0)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # its parent ends it
    return work()
