"""What durability costs: waiting for replicas, and backups. Run `make bench` once first."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

import typer
import uvloop
from redis import Redis, RedisError

from benchmarks.archive.play import play
from benchmarks.compare import CROUPIER, Run, ratio, run_load
from benchmarks.service import Service, free_port, serving
from services.serve import redis_binary

_GAMES_A_TABLE = 20

app = typer.Typer(add_completion=False)


class _Cost(NamedTuple):
    seconds: float
    peak_mb: float


@app.command()
def replicas(rounds: int = 5, seconds: int = 6) -> None:
    """Runs the browser's load on a primary with one replica, alternately waiting for the replica and not."""
    for pace, flags in (("at full speed", ()), ("at 200 moves a second", ("--rate", "200"))):
        runs: dict[str, list[Run]] = {"0": [], "auto": []}
        for _ in range(rounds):
            for setting, made in runs.items():
                with _redis() as url, _redis(following=url):
                    made.append(_load(url, seconds, *flags, CROUPIER_REPLICAS=setting))
        for setting, made in runs.items():
            rate, p50 = (median(run[name] for run in made) for name in ("actions_per_s", "p50_ms"))
            print(f"{pace}, CROUPIER_REPLICAS={setting}: {rate:,.0f} moves/s, p50 {p50} ms")
        rates, waits = (ratio(runs["auto"], runs["0"], name) for name in ("actions_per_s", "p50_ms"))
        print(f"{pace}, waiting gives {rates} the moves a second, and {waits} the p50", flush=True)


@app.command()
def backup(rounds: int = 5, seconds: int = 8, games: int = 2000) -> None:
    """Runs the browser's load at full speed, alternately alone and with full backups running back to back."""
    with tempfile.TemporaryDirectory() as folder:
        with serving() as service:
            _play(service, games)
            _croupier("backup", f"{folder}/seed", "--redis-url", service.redis_url)
        runs: dict[bool, list[Run]] = {False: [], True: []}
        for _ in range(rounds):
            for is_backed_up, made in runs.items():
                with _redis() as url, ExitStack() as beside:
                    _croupier("restore", f"{folder}/seed", "--redis-url", url)
                    if is_backed_up:
                        beside.enter_context(_backing_up(url))
                    made.append(_load(url, seconds))
    rates, waits = (ratio(runs[True], runs[False], name) for name in ("actions_per_s", "p50_ms"))
    print(f"during a backup: {rates} the moves a second, and {waits} the p50")


@app.command()
def growth(games: int = 20_000) -> None:
    """Times the backup and restore of `games` archived games, and of a tenth as many."""
    costs: dict[str, list[_Cost]] = {"backup": [], "the next backup": [], "restore": []}
    for size in (games // 10, games):
        with serving(ARCHIVE_AFTER_S="0") as service, tempfile.TemporaryDirectory() as folder:
            _play(service, size)
            _croupier("archive", "--redis-url", service.redis_url)
            for name in ("backup", "the next backup"):
                costs[name].append(_croupier("backup", f"{folder}/backups", "--redis-url", service.redis_url))
            costs["restore"].append(_croupier("restore", f"{folder}/backups", "--data-dir", f"{folder}/data"))
            sizes = [path.stat().st_size for path in sorted(Path(folder, "backups").iterdir())]
            print(f"{size:,} games: the backups take {sizes[0] / 1e6:.1f} MB and {sizes[1] / 1e6:.2f} MB")
    for name, (few, many) in costs.items():
        print(
            f"{name}: {few.seconds:.1f} s and {many.seconds:.1f} s, {many.seconds / few.seconds:.1f}x;"
            f" {few.peak_mb:.0f} MB and {many.peak_mb:.0f} MB, {many.peak_mb / few.peak_mb:.2f}x"
        )


def _play(service: Service, games: int) -> None:
    uvloop.run(play(service, games // _GAMES_A_TABLE, _GAMES_A_TABLE))


def _load(url: str, seconds: int, *flags: str, **env: str) -> Run:
    flags = "--client", "browser", "--seconds", str(seconds), *flags
    return run_load(*CROUPIER, *flags, CROUPIER_REDIS_URL=url, **env)


def _start(*words: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen([sys.executable, "-m", "services.cli", *words], stdout=subprocess.DEVNULL)


def _croupier(*words: str) -> _Cost:
    """Measures a command's time and peak memory, leaving out the memory of any Redis that it starts."""
    began, peak_kb = time.perf_counter(), 0
    with _start(*words) as command:
        while command.poll() is None:
            status = Path(f"/proc/{command.pid}/status").read_text().partition("VmHWM:")[2]
            peak_kb = int(status.split()[0]) if status else peak_kb
            time.sleep(0.05)
    if command.returncode:
        raise RuntimeError(f"croupier {words[0]} failed")
    return _Cost(time.perf_counter() - began, peak_kb / 1000)


@contextmanager
def _backing_up(url: str) -> Iterator[None]:
    stop = threading.Event()

    def keep_on(folder: str) -> None:
        for number in count():
            with _start("backup", f"{folder}/{number}", "--redis-url", url) as command:
                while command.poll() is None:
                    if stop.wait(0.05):
                        return command.kill()
            if command.returncode:
                os._exit(1)  # or the rest of the round would be measured with no backup
        return None

    with tempfile.TemporaryDirectory() as folder:
        thread = threading.Thread(target=keep_on, args=(folder,))
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


@contextmanager
def _redis(following: str = "") -> Iterator[str]:
    """Runs a Redis that syncs each write. Yields its URL once it answers and, if a replica, has caught up."""
    port = free_port()
    options = (
        f"--bind 127.0.0.1 --port {port} --appendonly yes --appendfsync always --repl-diskless-sync-delay 0"
    )
    options += f" --replicaof 127.0.0.1 {following.rpartition(':')[2]}" if following else ""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(redis_binary.find()), *options.split(), "--save", "", "--dir", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server, Redis(port=port) as client:
            try:
                while not _is_up(client):
                    time.sleep(0.05)
                yield f"redis://127.0.0.1:{port}"
            finally:
                server.kill()


def _is_up(client: Redis) -> bool:
    with suppress(RedisError):
        return bool(client.info("replication").get("master_link_status", "up") == "up")
    return False


app()
