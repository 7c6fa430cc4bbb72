"""A worker's child process, which plays the bots. Their thinking can then never delay a clock."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from services import settings as configuration
from services.serve.tether import python
from services.settings import PREFIX, Settings

_NICENESS = 10
_RESTART_DELAY_S = 1.0

log = structlog.get_logger()


@contextmanager
def kept(settings: Settings) -> Iterator[None]:
    """Keeps one child running until the block ends."""
    # Not in the arguments, where any user's `ps` would show its password.
    env = os.environ | {f"{PREFIX}REDIS_URL": settings.redis_url, f"{PREFIX}QUEUE_URL": settings.queue_url}
    stopping = threading.Event()

    def keep() -> None:
        while not stopping.is_set():
            try:
                _run_once(env, stopping)
            except OSError as error:
                log.error("bots_failed_to_start", error=str(error))
                stopping.wait(_RESTART_DELAY_S)

    keeper = threading.Thread(target=keep, name="bot-keeper", daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()


def _run_once(env: dict[str, str], stopping: threading.Event) -> None:
    child = subprocess.Popen(python("services.worker.bot_child"), stdin=subprocess.PIPE, env=env)
    while not stopping.wait(_RESTART_DELAY_S):
        if child.poll() is not None:
            log.warning("bots_stopped", status=child.returncode)
            break
    child.kill()  # a move is one append, so there is no bad moment for this
    child.communicate()


def _exit_with_parent() -> None:
    """Only the parent holds the other end of this pipe, so it closes however the parent ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _main() -> None:
    threading.Thread(target=_exit_with_parent, name="tether", daemon=True).start()

    from services import logs
    from services.worker import process

    settings = configuration.load()
    logs.configure(settings.log_level)
    process.run_bots(settings)


if __name__ == "__main__":
    os.nice(_NICENESS)  # before any thread starts: on Linux each has a niceness of its own
    _main()
