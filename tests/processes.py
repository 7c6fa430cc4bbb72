"""Real processes for tests to start, kill, freeze and restart.

    with Redis(tmp_path) as redis, Api(redis.url) as api, Worker(redis.url) as worker:
        httpx.get(f"{api.url}/readyz")
        worker.kill()
        worker.start()

Each keeps its address across restarts. What it printed is in `output`, and in the report of a failed test.
"""

import fcntl
import itertools
import os
import random
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import httpx
import psutil
import redis

from services.platform.processes.child_process import Watchdog, python
from services.serve import redis_binary
from tests import fork_server
from tests.deploy import programs

CROUPIER = python("services.cli")
PATIENCE_S = 60
LOOPBACK = "127.0.0.1"
ALONE = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
"""For an installed copy: it can't see the checkout, and needn't compile every library in each process."""
DEFAULT_DURABILITY = {"CROUPIER_ALLOW_DATA_LOSS": ""}

_usual_redis = cache(redis_binary.find)
_probe = httpx.Client(trust_env=False, verify=False, limits=httpx.Limits(max_keepalive_connections=0))


# A shell ignores Ctrl-C for a job in the background, and our children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def eventually(check, what="the condition", timeout_s=PATIENCE_S):
    """Returns the first true result of `check`. The longer it has waited, the less often it asks."""
    began = time.monotonic()
    while not (result := check()):
        waited_s = time.monotonic() - began
        assert waited_s < timeout_s, f"gave up waiting for {what}"
        time.sleep(min(0.1, 0.01 + waited_s / 10))
    return result


def _ports_of_our_own():
    """No other pytest worker has them, and the kernel gives none to a client while its server restarts."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "0").removeprefix("gw"))
    ports = range(15_000 + worker, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
    return itertools.cycle(random.SystemRandom().sample(ports, len(ports)))


_PORTS = _ports_of_our_own()


def free_port():
    """Not one that was given lately, since its server may have yet to start."""
    while True:
        port = next(_PORTS)
        with socket.socket() as trial, suppress(OSError):
            trial.bind(("127.0.0.1", port))
            return port


def environment(overrides=None):
    """Our environment without the developer's Croupier and AWS settings.

    Limits are on, as in production. Unless `overrides` say otherwise, a Redis may go without a durable file.
    """
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("CROUPIER_", "AWS_")) or name == "CROUPIER_CONDA_CHANNEL"
    }
    return (
        inherited
        | {"CROUPIER_ALLOW_DATA_LOSS": "on"}
        | {name: str(value) for name, value in (overrides or {}).items()}
    )


def _launch(command, env, **where):
    """Starts a command in a process group of its own. `where` has its `cwd`, `stdout` and `stderr`."""
    match command:
        case [sys.executable, "-P", "-m", *arguments] if fork_server.can_fork(env):
            return fork_server.Forked(arguments, env=environment(env), **where)
    return subprocess.Popen(
        command, env=environment(env), stdin=subprocess.DEVNULL, start_new_session=True, **where
    )


def croupier(*arguments, env=None, cwd=None):
    """Runs a `croupier` command to its end. Returns what `subprocess.run` would."""
    command = [*CROUPIER, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        process = _launch(command, env or {}, cwd=cwd, stdout=stdout, stderr=stderr)
        watchdog = Watchdog(process.pid)
        try:
            status = process.wait(PATIENCE_S)
        finally:
            process.send_signal(signal.SIGKILL)
            watchdog.dismiss()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(command, status, stdout.read(), stderr.read())


def is_running(process: psutil.Process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Process:
    """A command in a process group of its own, as a shell would run it."""

    def __init__(self, command, env=None, cwd=None):
        self.command = [str(word) for word in command]
        self.env = env or {}
        self.cwd = cwd
        self._popen = None
        self._watchdog = None
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (closed on leaving the `with`)
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)  # nginx also opens it anew, as /dev/stdout
        self._run_offset = 0

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.kill()
        print(f"--- {' '.join(self.command)}\n{self.output[-20_000:]}")
        self._log.close()

    @property
    def pid(self):
        return self._popen.pid

    @property
    def running(self):
        return self._popen is not None and self._popen.poll() is None

    @property
    def output(self):
        """Standard output and error together, over all runs."""
        return self._read(0)

    @property
    def latest_output(self):
        """The same, since the last start."""
        return self._read(self._run_offset)

    def _read(self, offset):
        log = self._log.fileno()
        return os.pread(log, os.fstat(log).st_size, offset).decode(errors="replace")

    def is_ready(self):
        return True

    def start(self, *, wait=True):
        assert not self.running
        self.kill()
        self._run_offset = os.fstat(self._log.fileno()).st_size
        self._popen = _launch(self.command, self.env, cwd=self.cwd, stdout=self._log, stderr=self._log)
        self._watchdog = Watchdog(self.pid)
        if wait:
            self.wait_until(self.is_ready, "the process to be ready")
        return self

    def wait_until(self, check, what="the condition"):
        """Like `eventually`, but fails at once if the process ends first."""

        def checked():
            was_running = self.running
            result = check()
            assert result or was_running, f"exited while waiting for {what}:\n{self.latest_output}"
            return result

        return eventually(checked, what)

    def wait_for_output(self, pattern):
        return self.wait_until(lambda: re.search(pattern, self.latest_output), repr(pattern))

    def wait(self):
        """The exit status."""
        return self._popen.wait(PATIENCE_S)

    def stop(self, signum=signal.SIGTERM):
        """Signal the process alone, and give its exit status."""
        self._popen.send_signal(signum)
        return self.wait()

    def interrupt(self):
        """Press Ctrl-C, and give the exit status."""
        os.killpg(self.pid, signal.SIGINT)
        return self.wait()

    def kill(self):
        """`kill -9` the process and all that it started."""
        if self._watchdog:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self._watchdog.dismiss()
            self._watchdog = None
            self.wait()

    def restart(self):
        self.kill()
        return self.start()

    def freeze(self):
        os.killpg(self.pid, signal.SIGSTOP)

    def thaw(self):
        os.killpg(self.pid, signal.SIGCONT)


class Redis(Process):
    """A Redis, by default on loopback. If durable, it has every acknowledged write after a `kill`."""

    def __init__(self, folder, *options, durable=True, address=LOOPBACK):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.address, self.port = address, free_port()
        self.url = f"redis://{address}:{self.port}"
        command = [self.program(), "--bind", address, "--port", self.port, "--dir", folder]
        durability = ["--appendonly", "yes", "--appendfsync", "always"] if durable else []
        super().__init__(
            [*command, "--save", "", "--loglevel", "warning", *durability, *options], env={"LC_ALL": "C"}
        )

    def program(self):
        return _usual_redis()

    def client(self):
        return redis.Redis.from_url(self.url)

    def is_ready(self):
        with suppress(redis.ConnectionError, redis.TimeoutError), self.client() as client:
            return client.ping()
        return False


class RecentRedis(Redis):
    """conda-forge's. Debian 12's is too old for a Cluster, and crashes under libfaketime."""

    def program(self):
        return programs.folder() / "redis-server"


class Api(Process):
    def __init__(self, redis_url, env=None, address=None):
        self.port = free_port()
        self.url = f"http://{address or LOOPBACK}:{self.port}"
        where = "--port", self.port, *(("--host", address) if address else ())
        super().__init__([*CROUPIER, "api", "--redis-url", redis_url, *where], env)

    def is_ready(self):
        with suppress(httpx.TransportError):
            return _probe.get(f"{self.url}/readyz").text == '{"status":"ready"}'
        return False


class Worker(Process):
    """It has no port to ask, so `start` returns before it is at work."""

    def __init__(self, redis_url, env=None):
        super().__init__([*CROUPIER, "worker", "--redis-url", redis_url], env)


class Serve(Process):
    """A whole `croupier serve`. `kill` and `freeze` reach all its children."""

    def __init__(self, data_dir, *flags, env=None, cwd=None, program=CROUPIER):
        self.data_dir = data_dir
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__([*program, "serve", "--port", self.port, "--data-dir", data_dir, *flags], env, cwd)

    def is_ready(self):
        return f"Croupier is ready at {self.url}" in self.latest_output

    @property
    def redis_url(self):
        return self.wait_for_output(r"(?m)^  Redis: (\S+)$")[1]

    def descendants(self):
        return psutil.Process(self.pid).children(recursive=True)

    def child(self, name) -> psutil.Process:
        """The running "redis", "api" or "worker"."""

        def find():
            for child in psutil.Process(self.pid).children():
                with suppress(psutil.Error):
                    is_redis = child.name() in redis_binary.NAMES
                    if is_running(child) and (is_redis if name == "redis" else name in child.cmdline()):
                        return child
            return None

        return self.wait_until(find, f"a child named {name}")
