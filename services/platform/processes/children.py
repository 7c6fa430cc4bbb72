"""A worker's child processes. They play the bots and fill the archive, so that neither delays a clock."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import structlog

from services.platform.processes.child_process import python

_RESTART_DELAY_S = 1.0

log = structlog.get_logger()


@contextmanager
def supervised(name: str, module: str, env: Mapping[str, str]) -> Iterator[None]:
    """Keeps a module running until the block ends. Then it is killed, so any moment must do for that."""
    stopping = threading.Event()

    def keep() -> None:
        while not stopping.is_set():
            try:
                if (status := _run_once(module, env, stopping)) is not None:
                    log.warning(f"{name}_stopped", status=status)
            except OSError as error:
                log.error(f"{name}_failed_to_start", error=str(error))
                stopping.wait(_RESTART_DELAY_S)

    supervisor = threading.Thread(target=keep, name=f"{name}-supervisor", daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def exit_with_parent() -> None:
    """For a child. Its standard input closes however the parent ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, name="parent-watch", daemon=True).start()


def _run_once(module: str, env: Mapping[str, str], stopping: threading.Event) -> int | None:
    """The child's exit status, if it ended by itself."""
    child = subprocess.Popen(python(module), stdin=subprocess.PIPE, env={**os.environ, **env})
    status = None
    while status is None and not stopping.wait(_RESTART_DELAY_S):
        status = child.poll()
    child.kill()
    child.communicate()
    return status
