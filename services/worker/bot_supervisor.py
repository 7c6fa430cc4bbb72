"""Keeps a worker's child process running. That child plays the bots, so they never delay a clock."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from services.runtime.settings import PREFIX, Settings
from services.serve.child_process import python

_RESTART_DELAY_S = 1.0

log = structlog.get_logger()


@contextmanager
def supervised(settings: Settings) -> Iterator[None]:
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

    supervisor = threading.Thread(target=keep, name="bot-supervisor", daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _run_once(env: dict[str, str], stopping: threading.Event) -> None:
    child = subprocess.Popen(python("services.worker.bot_child"), stdin=subprocess.PIPE, env=env)
    while not stopping.wait(_RESTART_DELAY_S):
        if child.poll() is not None:
            log.warning("bots_stopped", status=child.returncode)
            break
    child.kill()  # a move is one append, so there is no bad moment for this
    child.communicate()
