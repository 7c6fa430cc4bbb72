"""What a move costs as nodes and workers are added, with the browser's traffic through nginx.

Every layout gets the same moves at the same rate, below saturation, where on a small machine four processes
would only compete for cores. A process that is less busy spends more on each move, since it wakes for each
one and batches less. So one node and one worker are also measured with a quarter of the load, which makes
them as busy as each of four. With `--rate 0`, each table moves as fast as it can.

Needs Linux, Node, and `npm ci` in benchmarks/peers. Run: python -m benchmarks.scale.nodes
"""

import json
from statistics import median

import typer

from benchmarks.compare import Run, by_role, ratio, run_load
from benchmarks.scale.proxied import Layout, proxied

_ONE, _FOUR_NODES, _FOUR_WORKERS = "1 node", "4 nodes", "1 node, 4 workers"
_QUARTER = "1 node, a quarter of the load"
_KEPT_UP = 0.9
_LAYOUTS = {
    _ONE: Layout(1),
    "2 nodes": Layout(2),
    _FOUR_NODES: Layout(4),
    "2 nodes, round robin": Layout(2, has_affinity=False),
    "4 nodes, round robin": Layout(4, has_affinity=False),
    _FOUR_WORKERS: Layout(1, workers=4),
    _QUARTER: Layout(1),
}


def main(rounds: int = 3, seconds: int = 10, rate: int = 400, tables: int = 48) -> None:
    runs: dict[str, list[Run]] = {name: [] for name in _LAYOUTS}
    for _ in range(rounds):  # interleaved, since a machine's speed drifts
        for name, layout in _LAYOUTS.items():
            parts = 4 if name == _QUARTER else 1
            runs[name].append(measure(layout, seconds, rate // parts, tables // parts))
    for name, own in runs.items():
        moves, cpu_ms = (median(run[one] for run in own) for one in ("actions_per_s", "cpu_ms_per_action"))
        shares = ", ".join(f"{role} {ms:.3f}" for role, ms in by_role(own).items())
        print(
            f"{name}: {moves:,.0f} moves/s, {cpu_ms:.3f} CPU ms a move ({shares}),"
            f" {ratio(own, runs[_ONE], 'cpu_ms_per_action')} that of {_ONE};"
            f" other work: {max(run['other_cores'] for run in own)} cores"
        )
    for role, four in ("API", runs[_FOUR_NODES]), ("workers", runs[_FOUR_WORKERS]):
        print(
            f"{role}, four against one: {ratio(four, runs[_ONE], role)} the CPU with the same load in all,"
            f" {ratio(four, runs[_QUARTER], role)} with the same load on each"
        )
    if any(run["actions_per_s"] < _KEPT_UP * rate for name in runs.keys() - {_QUARTER} for run in runs[name]):
        print("Some runs fell behind the rate, so the ratios aren't fair. Try a lower --rate.")


def measure(layout: Layout, seconds: int, rate: int, tables: int) -> Run:
    with proxied(layout) as service:
        flags = {"port": service.port, "pids": json.dumps(service.pids), "client": "browser"}
        flags |= {"seconds": seconds, "rate": rate, "tables": tables}
        run = run_load("croupier", *(f"--{name}={value}" for name, value in flags.items()))
    return run | dict(by_role([run]))


if __name__ == "__main__":
    typer.run(main)
