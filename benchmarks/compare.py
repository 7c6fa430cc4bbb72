"""Croupier beside boardgame.io and Colyseus, on the workload in peers/. Run: make bench"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any

import typer

from benchmarks.service import free_port

Run = dict[str, Any]

CROUPIER = ("croupier", "--command", str(Path(sys.executable).with_name("croupier")))
_SERVERS = {
    "boardgame.io": ("boardgameio",),
    "Croupier": CROUPIER,
    "Croupier, two nodes": (*CROUPIER, "--nodes", "2"),
    "Colyseus": ("colyseus",),
}


def main(rounds: int = 5, seconds: int = 8) -> None:
    runs: dict[str, list[Run]] = {name: [] for name in _SERVERS}
    for _ in range(rounds):  # interleaved, since a machine's speed drifts
        for name, command in _SERVERS.items():
            runs[name].append(run_load(*command, "--seconds", str(seconds)))
    rate = {name: median(run["actions_per_s"] for run in runs[name]) for name in runs}
    cpu_ms = {name: median(run["cpu_ms_per_action"] for run in runs[name]) for name in runs}
    for name in runs:
        shares = ", ".join(f"{role} {ms:.3f}" for role, ms in _by_role(runs[name]).items() if ms >= 0.001)
        busy = max(run["other_cores"] for run in runs[name])
        print(
            f"{name}: {rate[name]:,.0f} moves/s, {cpu_ms[name]:.3f} CPU ms a move ({shares});"
            f" other work: {busy} cores"
        )
    ours = runs["Croupier"]
    for peer in ("boardgame.io", "Colyseus"):
        print(
            f"against {peer}: {ratio(ours, runs[peer], 'actions_per_s')} the moves a second,"
            f" {ratio(runs[peer], ours, 'cpu_ms_per_action')} the moves a CPU second"
        )
    print(f"over two nodes: {ratio(runs['Croupier, two nodes'], ours, 'cpu_ms_per_action')} the CPU a move")
    spread = _by_role(runs["Croupier, two nodes"])
    redis_ms = spread["redis-server"] + spread["valkey-server"]
    print(
        f"one Redis core: {1000 / redis_ms:,.0f} moves/s,"
        f" enough for {spread['api'] / redis_ms:.1f} busy API nodes"
    )
    half = run_load(*CROUPIER, "--seconds", str(seconds), "--rate", str(rate["Croupier"] // 2))
    print(
        f"at half load ({half['actions_per_s']:,} moves/s): p50 {half['p50_ms']} ms, p99 {half['p99_ms']} ms"
    )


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


def _by_role(runs: list[Run]) -> Counter[str]:
    """Mean CPU milliseconds a move, for each kind of process."""
    total: Counter[str] = Counter()
    for run in runs:
        for process, ms in run["cpu_ms_by_process"].items():
            total[process.split()[0]] += ms / len(runs)
    return total


if __name__ == "__main__":
    typer.run(main)
