"""A worker's child process, which plays the bots at low priority."""

import os
import sys
import threading

_NICENESS = 10


def _exit_with_parent() -> None:
    """Waits for standard input to close, which it does however the parent ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _main() -> None:
    threading.Thread(target=_exit_with_parent, name="parent-watch", daemon=True).start()

    # Only now, so that these slow imports run at low priority too.
    from engine.messages import Lane
    from services.runtime import logging
    from services.runtime.settings import load
    from services.worker import work_loop
    from services.worker.queue import BOT_QUEUE

    settings = load()
    logging.configure(settings.log_level)
    work_loop.run(settings, BOT_QUEUE, [Lane.BOT], "bots_started", threading.Event())


if __name__ == "__main__":
    os.nice(_NICENESS)  # before any thread starts: on Linux each has a niceness of its own
    _main()
