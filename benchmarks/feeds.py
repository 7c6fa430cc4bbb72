"""What players' feeds add to the CPU of a move, on the workload in peers/. Run `make bench` once first."""

from statistics import median

import typer

from benchmarks.compare import CROUPIER, Run, ratio, run_load

_FEEDS = {
    "none": "no feeds",
    "shown": "feeds of browsers at the table",
    "turns": "feeds that tell every turn",
}
_PACES = {"at full speed": (), "at a move a second for each table": ("--tables", "120", "--rate", "120")}


def main(rounds: int = 5, seconds: int = 8) -> None:
    for pace, flags in _PACES.items():
        runs: dict[str, list[Run]] = {feeds: [] for feeds in _FEEDS}
        for _ in range(rounds):  # interleaved, since a machine's speed drifts
            for feeds, own in runs.items():
                own.append(
                    run_load(
                        *CROUPIER, "--client", "browser", "--feeds", feeds, "--seconds", str(seconds), *flags
                    )
                )
        for feeds, own in runs.items():
            cpu_ms = median(run["cpu_ms_per_action"] for run in own)
            against = ratio(own, runs["none"], "cpu_ms_per_action")
            print(f"{pace}, {_FEEDS[feeds]}: {cpu_ms:.2f} CPU ms a move, {against}", flush=True)


if __name__ == "__main__":
    typer.run(main)
