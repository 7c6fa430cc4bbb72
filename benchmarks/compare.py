"""Croupier beside boardgame.io and Colyseus, on the workload in peers/. Run: make bench"""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import nullcontext
from itertools import product
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import typer

from benchmarks import stores
from benchmarks.service import free_port

Run = dict[str, Any]

CROUPIER = ("croupier", "--command", str(Path(sys.executable).with_name("croupier")))
_CLIENTS = ("browser", "lean", "plain", "story")
"""The kinds of Croupier client. peers/croupier/client.mjs says what each kind asks the server for."""
_MEASURES = ("actions_per_s", "cpu_ms_per_action", "bytes_per_push")
_STORES = {"boardgame.io on FlatFile": stores.flat_file, "boardgame.io on Postgres": stores.postgres}
_PEERS = (*_STORES, "boardgame.io in memory", "Colyseus")
_TWO_NODES = "browser, two nodes"
_OTHER_VERSION = "browser, other version"
_SERVERS = {
    **dict.fromkeys((*_STORES, "boardgame.io in memory"), ("boardgameio",)),
    **{client: (*CROUPIER, "--client", client) for client in _CLIENTS},
    _TWO_NODES: (*CROUPIER, "--client", "browser", "--nodes", "2"),
    "Colyseus": ("colyseus",),
}


def main(
    rounds: int = 5,
    seconds: int = 8,
    against: Annotated[Path | None, typer.Option(help="An installed checkout of another version.")] = None,
) -> None:
    servers = {**_SERVERS, _OTHER_VERSION: _browser_of(against.resolve())} if against else _SERVERS
    runs: dict[str, list[Run]] = {name: [] for name in servers}
    for _ in range(rounds):  # interleaved, since a machine's speed drifts
        for name, command in servers.items():
            with _STORES[name]() if name in _STORES else nullcontext(()) as flags:
                runs[name].append(run_load(*command, *flags, "--seconds", str(seconds)))
    for name, own in runs.items():
        rate, cpu_ms, size = (median(run[measure] for run in own) for measure in _MEASURES)
        shares = ", ".join(f"{role} {ms:.3f}" for role, ms in by_role(own).items() if ms >= 0.001)
        print(
            f"{name}: {rate:,.0f} moves/s, {cpu_ms:.3f} CPU ms a move ({shares}),"
            f" {size:,.0f} bytes to a seat; other work: {max(run['other_cores'] for run in own)} cores"
        )
    pairs = [*product(_CLIENTS, _PEERS), ("story", "plain"), (_TWO_NODES, "browser")]
    for ours, other in [*pairs, ("browser", _OTHER_VERSION)] if against else pairs:
        print(
            f"{ours} against {other}: {ratio(runs[ours], runs[other], 'actions_per_s')} the moves a second,"
            f" {ratio(runs[other], runs[ours], 'cpu_ms_per_action')} the moves a CPU second"
        )
    spread = by_role(runs[_TWO_NODES])
    redis_ms = spread["redis-server"] + spread["valkey-server"]
    print(f"one Redis core is enough for {spread['api'] / redis_ms:.1f} busy API nodes")
    half_rate = median(run["actions_per_s"] for run in runs["browser"]) // 2
    half = run_load(*_SERVERS["browser"], "--seconds", str(seconds), "--rate", str(half_rate))
    print(
        f"at half load ({half['actions_per_s']:,} moves/s): p50 {half['p50_ms']} ms, p99 {half['p99_ms']} ms"
    )


def _browser_of(checkout: Path) -> tuple[str, ...]:
    command = str(checkout / ".venv/bin/croupier")
    return "croupier", "--command", command, "--checkout", str(checkout), "--client", "browser"


def run_load(peer: str, *flags: str, **env: str) -> Run:
    command = ["node", f"{peer}/bench.mjs", "--port", str(free_port()), *flags]
    output = subprocess.check_output(
        command, cwd=Path(__file__).with_name("peers"), env=os.environ | env, text=True, timeout=300
    )
    run: Run = json.loads(output.splitlines()[-1])
    return run


def ratio(above: list[Run], below: list[Run], measure: str) -> str:
    """The median of the rounds' own ratios, and their range."""
    ratios = [one[measure] / other[measure] for one, other in zip(above, below, strict=True)]
    return f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


def by_role(runs: list[Run]) -> Counter[str]:
    """Mean CPU milliseconds a move, for each kind of process."""
    total: Counter[str] = Counter()
    for run in runs:
        for process, ms in run["cpu_ms_by_process"].items():
            total[process.split()[0]] += ms / len(runs)
    return total


if __name__ == "__main__":
    typer.run(main)
