"""A real `croupier serve` for a benchmark to measure, on loopback and with its default durability."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from redis import Redis

_SLOW_SYNC_MS = 50


class Service(NamedTuple):
    url: str
    redis_url: str
    process: psutil.Process
    data: Path

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def child(self, command: str) -> psutil.Process:
        return next(child for child in self.process.children() if command in child.cmdline())

    def cpu_s(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.family())

    def cpu_s_by_role(self) -> dict[str, float]:
        redis = next(process for process in self.family() if process.name().endswith("-server"))
        roles = {"API": self.child("api"), "worker": self.child("worker"), "Redis": redis}
        return {role: sum(process.cpu_times()[:2]) for role, process in roles.items()}

    def watch_the_disk(self) -> None:
        """Has Redis record its slow disk syncs. Every commit waits for one, so a stall makes clocks late."""
        with Redis.from_url(self.redis_url) as redis:
            redis.config_set("latency-monitor-threshold", _SLOW_SYNC_MS)

    def report_the_disk(self) -> None:
        with Redis.from_url(self.redis_url) as redis:
            stalls_ms = [ms for _, ms in redis.latency_history("aof-fsync-always")]
        print(f"syncs to disk of {_SLOW_SYNC_MS} ms or more: {stalls_ms or 'none'}")


def free_port() -> int:
    with socket.socket() as trial:
        trial.bind(("127.0.0.1", 0))
        return int(trial.getsockname()[1])


@contextmanager
def serving(flags: Sequence[str] = (), **settings: str) -> Iterator[Service]:
    port = free_port()
    settings = {"RATE_LIMITS": "off", "STARTING_BALANCE": str(10**9), "LOG_LEVEL": "warning"} | settings
    environment = os.environ | {f"CROUPIER_{name}": value for name, value in settings.items()}
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "services.cli", "serve", "--port", str(port), "--data-dir", data]
        with subprocess.Popen(
            [*command, *flags], env=environment, stdout=subprocess.PIPE, text=True
        ) as serve:
            try:
                line = next(line for line in serve.stdout or () if "Redis: " in line)
                time.sleep(2)  # the worker may still be starting
                yield Service(
                    f"http://127.0.0.1:{port}", line.split()[-1], psutil.Process(serve.pid), Path(data)
                )
            finally:
                serve.terminate()


def wait_for(url: str, text: str, within_s: float = 90) -> None:
    give_up_s = time.monotonic() + within_s
    while time.monotonic() < give_up_s:
        with suppress(httpx.TransportError):
            if (reply := httpx.get(url, trust_env=False, verify=False)).is_success and text in reply.text:
                return
        time.sleep(0.3)
    raise TimeoutError(f"{url} never said {text}")


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]
