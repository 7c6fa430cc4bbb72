"""Runs an offloaded job in an API node's child. It is a separate module, so the child imports little."""

import os
import signal
from collections.abc import Callable
from typing import TypeVar

Outcome = TypeVar("Outcome")

_NICENESS = 15


def at_low_priority(work: Callable[[], Outcome]) -> Outcome:
    os.nice(max(0, _NICENESS - os.nice(0)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the API node ends this process
    return work()
