"""Instructions for a browser's move in the API and the worker, by callgrind. They don't drift as times do.

It needs valgrind, and `npm ci` in benchmarks/peers. To compare with another checkout, run `make install`
there and pass `--against ITS_FOLDER`. With `--keep FOLDER`, the profiles stay for `callgrind_annotate`.

Callgrind slows a node fiftyfold. If a table stalls on a slow or busy machine, use fewer `--tables`.
"""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import typer

from benchmarks.service import free_port, wait_for
from services.serve import redis_binary

_ROOT = Path(__file__).parents[1]
_ROLES = ("api", "worker")
_SETTLE_S = 6  # for the work that follows a game, such as entering it in the journal
_IDLE_S = 10


def main(tables: int = 50, games: int = 4, against: Path | None = None, keep: Path | None = None) -> None:
    totals = []
    for number, checkout in enumerate(filter(None, (_ROOT, against))):
        with tempfile.TemporaryDirectory() as scratch:
            folder = keep.resolve() / ("this", "other")[number] if keep else Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            counts = _count(checkout.resolve(), folder, tables, games)
        totals.append(sum(counts.values()))
        shares = ", ".join(f"{role} {count:,.0f}" for role, count in counts.items())
        print(f"{checkout}: {totals[-1]:,.0f} instructions a move ({shares})", flush=True)
    if against:
        print(f"against {against}: {totals[0] / totals[1]:.3f}x")


def _count(checkout: Path, folder: Path, tables: int, games: int) -> dict[str, float]:
    """Instructions a move by role, less what each spends while idle, which depends on how long play took."""
    with _service(checkout, folder) as (port, pids), _load(checkout, port, tables, games) as load:
        assert load.stdin
        assert load.stdout

        def dump(name: str) -> tuple[dict[str, int], float]:
            return {role: _dump(pids[role], folder / role, name) for role in _ROLES}, time.monotonic()

        assert load.stdout.readline() == "waiting\n"
        _control("--instr=on", *pids.values())
        time.sleep(_SETTLE_S)
        _, started = dump("warm-up")
        print(file=load.stdin, flush=True)
        assert load.stdout.readline() == "waiting\n"
        time.sleep(_SETTLE_S)
        playing, ended = dump("play")
        time.sleep(_IDLE_S)
        idle, rested = dump("idle")
        moves = json.loads(load.communicate("\n")[0])["total_actions"]
    idle_spells = (ended - started) / (rested - ended)
    return {role: (playing[role] - idle[role] * idle_spells) / moves for role in _ROLES}


@contextmanager
def _service(checkout: Path, folder: Path) -> Iterator[tuple[int, dict[str, int]]]:
    """A Redis, and a node and a worker under callgrind. Gives the node's port, and process ids by role."""
    redis_port, port = free_port(), free_port()
    env = {name: value for name, value in os.environ.items() if not name.startswith("CROUPIER_")} | {
        "CROUPIER_REDIS_URL": f"redis://127.0.0.1:{redis_port}",
        "CROUPIER_STARTING_BALANCE": str(10**9),
        "CROUPIER_LOG_LEVEL": "warning",
        "PYTHONHASHSEED": "0",
    }
    with ExitStack() as stack:
        data = stack.enter_context(tempfile.TemporaryDirectory())

        def start(*command: object) -> int:
            words = list(map(str, command))
            process = stack.enter_context(subprocess.Popen(words, cwd=checkout, env=env))
            stack.callback(process.terminate)
            return process.pid

        def counted(role: str, *flags: object) -> int:
            valgrind = "valgrind", "--quiet", "--tool=callgrind", "--instr-atstart=no"
            croupier = checkout / ".venv/bin/python", "-m", "services.cli", role, *flags
            return start(*valgrind, f"--callgrind-out-file={folder / role}", *croupier)

        durable = "--appendonly", "yes", "--appendfsync", "always", "--dir", data, "--logfile", "log"
        start(redis_binary.find(), "--bind", "127.0.0.1", "--port", redis_port, *durable)
        pids = {"api": counted("api", "--port", port), "worker": counted("worker")}
        wait_for(f"http://127.0.0.1:{port}/readyz", "ready", within_s=600)
        yield port, pids


@contextmanager
def _load(checkout: Path, port: int, tables: int, games: int) -> Iterator["subprocess.Popen[str]"]:
    flags = "--client", "browser", "--pids", "{}", "--port", port, "--tables", tables, "--games", games
    command = ["node", "croupier/bench.mjs", "--checkout", str(checkout), *map(str, flags)]
    pipe, folder = subprocess.PIPE, _ROOT / "benchmarks/peers"
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as load:
        try:
            yield load
        finally:
            load.terminate()


def _dump(pid: int, stem: Path, name: str) -> int:
    """The instructions that a process has run since its last dump. The profile is saved under `name`."""
    _control("--dump", pid)
    [profile] = stem.parent.glob(f"{stem.name}.[0-9]*")
    text = profile.rename(f"{stem}-{name}.out").read_text()
    return int(re.findall(r"^totals: (\d+)", text, re.MULTILINE)[-1])


def _control(action: str, *pids: int) -> None:
    subprocess.run(["callgrind_control", action, *map(str, pids)], check=True, capture_output=True)


if __name__ == "__main__":
    typer.run(main)
