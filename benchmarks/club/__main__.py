"""Screens many simulated clubs, and counts the cheats that were found and the honest players flagged."""

from collections import Counter
from functools import partial
from typing import Annotated

import typer

from benchmarks.club.measuring import measure
from services.platform.processes.pool import process_pool


def main(
    first_seed: int = 3000,
    clubs: Annotated[int, typer.Option(min=1)] = 36,
    regulars: Annotated[int, typer.Option(min=12)] = 24,
    jobs: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    counts = Counter[str]()
    with process_pool(jobs) as pool:
        for of_one_club in pool.map(partial(measure, regulars), range(first_seed, first_seed + clubs)):
            counts.update(of_one_club)
    print(f"clubs: {clubs}")
    for what, count in counts.items():
        print(f"{what}: {count:,}")


if __name__ == "__main__":
    typer.run(main)
