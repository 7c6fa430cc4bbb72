"""Starts programs in stages, restarts any that dies, and stops them in the reverse order."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from msgspec import Struct

from services.platform.processes.child_process import ChildProcess
from services.platform.settings import StartupError
from services.serve import signals

# A run this long shows that the program can start, and resets its counts of failures.
STEADY_S = 10.0
MAX_FAILED_STARTS = 5
RESTART_DELAYS_S = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0)
READY_POLL_S = 0.05
WATCH_EVERY_S = 1.0
SLOW_START_S = 10.0
STOP_GRACE_S = 4.0


class Program(Struct, frozen=True, kw_only=True):
    name: str
    command: Sequence[str]
    env: Mapping[str, str] = {}
    pass_fds: Sequence[int] = ()
    output: IO[bytes] | None = None
    is_ready: Callable[[], bool] = lambda: True
    explain_exit: Callable[[], str] = lambda: "its own output, above, may say why"
    before_start: Callable[[], None] = lambda: None
    """Called before each run. It may raise `StartupError`."""
    watch: Callable[[], None] | None = None
    """Called about once a second while the program runs, and just before it is stopped."""


class Child:
    """A program that is kept running: its current process, and its counts of failures."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.running: ChildProcess | None = None
        self.start_at = time.monotonic()
        self.short_runs = 0
        self.failed_starts = 0

    def keep_running(self, max_failed_starts: int) -> None:
        if self.running and self.running.process.poll() is not None:
            self._plan_restart(self.running.end(), max_failed_starts)
        if not self.running and time.monotonic() >= self.start_at:
            self._start()
        else:
            self.watch()

    def watch(self) -> None:
        if self.running and self.program.watch:
            self.program.watch()

    def _start(self) -> None:
        program = self.program
        program.before_start()
        try:
            self.running = ChildProcess(
                program.command, env=program.env, pass_fds=program.pass_fds, output=program.output
            )
        except OSError as error:
            raise StartupError(f"{program.name} can't start: {error}") from None

    def _plan_restart(self, status: int, max_failed_starts: int) -> None:
        self.running = None
        if time.monotonic() - self.start_at >= STEADY_S:
            self.short_runs = self.failed_starts = 0
        # Being stopped or killed from outside, however often, doesn't count as a failed start.
        if status not in (0, -signal.SIGTERM, -signal.SIGKILL):
            self.failed_starts += 1
        ending = f"exit status {status}" if status >= 0 else f"signal {-status}"
        if self.failed_starts >= max_failed_starts:
            raise StartupError(f"{self.program.name} can't start ({ending}): {self.program.explain_exit()}")
        note(f"{self.program.name} stopped ({ending}); restarting it")
        self.start_at = time.monotonic() + RESTART_DELAYS_S[min(self.short_runs, len(RESTART_DELAYS_S) - 1)]
        self.short_runs += 1


def supervise(stages: Sequence[Sequence[Program]], on_ready: Callable[[], None]) -> None:
    """Runs the programs until a signal says to stop. Each stage starts when the one before is ready."""
    started: list[list[Child]] = []
    children: list[Child] = []
    with signals.caught() as caught:
        try:
            for stage in stages:
                started.append([Child(program) for program in stage])
                children += started[-1]
                for program in stage:
                    _await_ready(program, children, caught)
            if not caught.stop_requested:
                on_ready()
            while not caught.stop_requested:
                for child in children:
                    child.keep_running(MAX_FAILED_STARTS)
                caught.sleep(_until_next_check_s(children))
        finally:
            for stage_children in reversed(started):
                for child in stage_children:
                    child.watch()
                _stop([child.running for child in stage_children if child.running])


@contextmanager
def running(program: Program) -> Iterator[None]:
    """Starts one program, waits until it is ready, and stops it when the block ends. It isn't restarted."""
    child = Child(program)
    try:
        child.keep_running(max_failed_starts=1)
        while not program.is_ready():
            time.sleep(READY_POLL_S)
            child.keep_running(max_failed_starts=1)
        yield
    except Exception:
        if child.running and not program.is_ready():
            program.before_start()  # raises a clearer error if the disk is full
            raise StartupError(f"{program.name} has stopped: {program.explain_exit()}") from None
        raise
    finally:
        child.watch()
        _stop([child.running] if child.running else [])


def _await_ready(program: Program, children: Sequence[Child], caught: signals.Signals) -> None:
    slow_at: float | None = time.monotonic() + SLOW_START_S
    while not caught.stop_requested:
        for child in children:
            # At start-up nobody is being served yet, so report the first failure instead of retrying.
            child.keep_running(max_failed_starts=1)
        if program.is_ready():
            return
        if slow_at and time.monotonic() > slow_at:
            note(f"still waiting for {program.name} to be ready")
            slow_at = None
        caught.sleep(READY_POLL_S if slow_at else 10 * READY_POLL_S)


def _until_next_check_s(children: Sequence[Child]) -> float | None:
    waits = [max(0.0, child.start_at - time.monotonic()) for child in children if not child.running]
    waits += [WATCH_EVERY_S for child in children if child.program.watch]
    return min(waits, default=None)


def _stop(running: Sequence[ChildProcess]) -> None:
    for each in running:
        each.process.terminate()
    deadline = time.monotonic() + STOP_GRACE_S
    for each in running:
        with suppress(subprocess.TimeoutExpired):
            each.process.wait(max(0.0, deadline - time.monotonic()))
        each.end()


def note(message: str) -> None:
    with suppress(OSError):  # a closed terminal is no reason to stop serving
        print(f"croupier: {message}", file=sys.stderr, flush=True)
