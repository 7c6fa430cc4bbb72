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
                child = ChildProcess(python(module), env=env)
            except OSError as error:
                log.error(f"{name}_failed_to_start", error=str(error))
                stopping.wait(_RESTART_DELAY_S)
                continue
            while not stopping.wait(_RESTART_DELAY_S):
                if (status := child.process.poll()) is not None:
                    log.warning(f"{name}_stopped", status=status)
                    break
            child.end()

    supervisor = threading.Thread(target=keep_running, name=f"{name}-supervisor", daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
