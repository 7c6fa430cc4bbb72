"""What a move costs as nodes and workers are added, with the browser's traffic through nginx.

Every layout gets the same moves at the same rate, below saturation. At saturation one process would
handle its moves in larger batches than four, and on a small machine those four would compete for cores.
Needs Linux, Node, and `npm ci` in benchmarks/peers. Run: python -m benchmarks.scale.nodes
"""

import json
from statistics import median

import typer

from benchmarks.compare import Run, by_role, ratio, run_load
from benchmarks.scale.proxied import Layout, proxied

_ONE, _FOUR_WORKERS = "1 node", "1 node, 4 workers"
_LAYOUTS = {
    _ONE: Layout(1),
    "2 nodes": Layout(2),
    "4 nodes": Layout(4),
    "2 nodes, round robin": Layout(2, has_affinity=False),
    "4 nodes, round robin": Layout(4, has_affinity=False),
    _FOUR_WORKERS: Layout(1, workers=4),
}


def main(rounds: int = 3, seconds: int = 10, rate: int = 400, tables: int = 50) -> None:
    runs: dict[str, list[Run]] = {name: [] for name in _LAYOUTS}
    for _ in range(rounds):  # interleaved, since a machine's speed drifts
        for name, layout in _LAYOUTS.items():
            runs[name].append(measure(layout, seconds, rate, tables))
    for name, own in runs.items():
        moves, cpu_ms = (median(run[one] for run in own) for one in ("actions_per_s", "cpu_ms_per_action"))
        shares = ", ".join(f"{role} {ms:.3f}" for role, ms in by_role(own).items())
        print(
            f"{name}: {moves:,.0f} moves/s, {cpu_ms:.3f} CPU ms a move ({shares}),"
            f" {ratio(own, runs[_ONE], 'cpu_ms_per_action')} that of {_ONE};"
            f" other work: {max(run['other_cores'] for run in own)} cores"
        )
    print(f"workers' CPU a move, four against one: {ratio(runs[_FOUR_WORKERS], runs[_ONE], 'workers_ms')}")


def measure(layout: Layout, seconds: int, rate: int, tables: int) -> Run:
    with proxied(layout) as service:
        flags = {"port": service.port, "pids": json.dumps(service.pids), "client": "browser"}
        flags |= {"seconds": seconds, "rate": rate, "tables": tables}
        run = run_load("croupier", *(f"--{name}={value}" for name, value in flags.items()))
    return run | {"workers_ms": by_role([run])["workers"]}


if __name__ == "__main__":
    typer.run(main)
