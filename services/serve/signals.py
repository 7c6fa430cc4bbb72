"""Sleeping until a child exits or someone asks us to stop."""

import select
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = frozenset({signal.SIGINT, signal.SIGTERM, signal.SIGHUP})


class Signals:
    def __init__(self, wakeups: socket.socket) -> None:
        self._wakeups = wakeups
        self.stop_requested = False

    def sleep(self, timeout_s: float | None) -> None:
        """Returns at the next signal or the time-out, or at once if a signal came since the last call."""
        if select.select([self._wakeups], [], [], timeout_s)[0]:
            self.stop_requested |= not STOP_SIGNALS.isdisjoint(self._wakeups.recv(4096))


@contextmanager
def caught() -> Iterator[Signals]:
    wanted = {signal.SIGCHLD, *STOP_SIGNALS}
    if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:  # SIGHUP is ignored under nohup, and must stay so
        wanted.remove(signal.SIGHUP)
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        earlier_fd = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
        earlier_handlers = {signum: signal.signal(signum, lambda *_: None) for signum in wanted}
        try:
            yield Signals(reader)
        finally:
            for signum, handler in earlier_handlers.items():
                signal.signal(signum, handler)
            signal.set_wakeup_fd(earlier_fd)
