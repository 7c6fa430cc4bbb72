"""Keeps a worker's children running. They play the bots and fill the archive, so neither delays a clock."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import structlog

from services.platform.processes.child_process import ChildProcess, python

_RESTART_DELAY_S = 1.0

log = structlog.get_logger()


@contextmanager
def supervised(name: str, module: str, env: Mapping[str, str]) -> Iterator[None]:
    """Runs a module in a child process, and restarts it if it exits. The end of the block kills it."""
    stopping = threading.Event()

    def keep_running() -> None:
        while not stopping.is_set():
            try:
                if (status := _run_once(module, env, stopping)) is not None:
                    log.warning(f"{name}_stopped", status=status)
            except OSError as error:
                log.error(f"{name}_failed_to_start", error=str(error))
                stopping.wait(_RESTART_DELAY_S)

    supervisor = threading.Thread(target=keep_running, name=f"{name}-supervisor", daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _run_once(module: str, env: Mapping[str, str], stopping: threading.Event) -> int | None:
    """Returns the child's exit status, or None if it was killed because `stopping` was set."""
    child = ChildProcess(python(module), env=env)
    status = None
    while status is None and not stopping.wait(_RESTART_DELAY_S):
        status = child.process.poll()
    child.end()
    return status
