"""The CPU that scoring a ten-player VSWP showdown takes. Run: python -m benchmarks.showdown"""

import gc
import random
from time import process_time

import typer

from benchmarks.service import percentile
from engine.vswp.cards import WITH_JOKERS
from engine.vswp.combos import reckon
from engine.vswp.scoring import best_score

ALLOWED_MS = 2.0
PLAYERS = 10


def main(showdowns: int = 3000) -> None:
    rng = random.Random(1)
    gc.freeze()  # as an API node does
    for name, forget in (("from a new process onwards", False), ("with the cache emptied each time", True)):
        reckon.cache_clear()
        times_ms = []
        for _ in range(showdowns):
            cards = rng.sample(list(WITH_JOKERS.values()), 6 + 2 * PLAYERS)
            if forget:
                reckon.cache_clear()
            began = process_time()
            for pit in range(6, len(cards), 2):
                best_score(cards[pit : pit + 2], cards[:6])
            times_ms.append((process_time() - began) * 1000)
        p50, p99 = percentile(times_ms, 0.5), percentile(times_ms, 0.99)
        print(
            f"{name}: p50 {p50:.2f} ms, p99 {p99:.2f} ms;"
            f" p99 is {p99 / ALLOWED_MS:.2f} of the {ALLOWED_MS} ms allowed"
        )


if __name__ == "__main__":
    typer.run(main)
