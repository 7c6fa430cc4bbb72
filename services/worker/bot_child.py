"""A worker's child process, which plays the bots at low priority."""

import os
import threading

_NICENESS = 10


def _main() -> None:
    # Imported after `os.nice`, so that these slow imports run at low priority too.
    from engine.messages import Lane
    from services.platform.settings import load
    from services.platform.telemetry import logging, presence
    from services.worker import work_loop

    settings = load()
    logging.configure(settings.log_level)
    work_loop.run(settings, presence.BOTS, [Lane.BOT], threading.Event())


if __name__ == "__main__":
    os.nice(_NICENESS)  # before any thread starts: on Linux each has a niceness of its own
    _main()
