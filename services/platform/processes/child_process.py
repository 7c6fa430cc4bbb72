"""Starts a long-lived child process, which leaves Ctrl-C to its parent and never outlives it."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO

PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def python(module: str, *arguments: str) -> list[str]:
    """The command that runs one of our modules. -P keeps the current folder off the import path."""
    return [sys.executable, "-P", "-m", module, *arguments]


class Watchdog:
    """A shell that kills process `pid` when its pipe from us closes, which happens however we die."""

    def __init__(self, pid: int) -> None:
        script = f"trap '' INT HUP TERM; read -r line || kill -9 {pid}"
        self._shell = subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE)

    def dismiss(self) -> None:
        self._shell.kill()
        self._shell.communicate()


class ChildProcess:
    """A running child. Start it from a thread that outlives it: Linux kills it when that thread ends."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
        output: IO[bytes] | None = None,
    ) -> None:
        parent = os.getpid()
        self.process = subprocess.Popen(
            command,
            env={**os.environ, **(env or {})},
            pass_fds=pass_fds,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            preexec_fn=lambda: _tie_to(parent),  # noqa: PLW1509 (it takes no mutex, so threads are safe)
        )
        self._watchdog = None if _prctl else Watchdog(self.process.pid)

    def end(self) -> int:
        """Kills the child if it is still running. Returns its exit status."""
        self.process.kill()
        if self._watchdog:
            self._watchdog.dismiss()
            self._watchdog = None
        return self.process.wait()


def _tie_to(parent: int) -> None:
    """Runs in the child, between fork and exec."""
    # A terminal signals the whole process group. Only the parent should hear it, and stop the rest in order.
    signal.pthread_sigmask(signal.SIG_SETMASK, {signal.SIGINT, signal.SIGHUP})
    if _prctl:
        _prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:  # the parent died before `prctl` took effect
        os._exit(1)
