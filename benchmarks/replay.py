"""A step of the browser's replay, early and late in a long game. Run: python -m benchmarks.replay"""

import time
from statistics import median

import httpx
import typer
import uvloop

from benchmarks.flood.scene import long_game_at
from benchmarks.seating import context_of
from benchmarks.service import Service, serving
from services.features.accounts import players

_STORY_RECORDS = 200  # as the browser asks
_RECORDS_PER_MOVE = 5


def main(steps: int = 100) -> None:
    with serving() as service, httpx.Client(base_url=service.url, trust_env=False, timeout=60) as http:
        table, records = uvloop.run(_play(service))

        def step_ms(at: int) -> float:
            began_s = time.perf_counter()
            story = {"after": at - _STORY_RECORDS, "limit": _STORY_RECORDS, "all": True}
            http.get(f"/v1/tables/{table}/story", params=story).raise_for_status()
            for seat in 0, 1:
                http.get(f"/v1/tables/{table}", params={"at": at, "seat": seat}).raise_for_status()
            return (time.perf_counter() - began_s) * 1000

        early, late = records // 100, records - 100
        print(f"the first step: {step_ms(early):.0f} ms at hand 10, {step_ms(late):.0f} ms at hand 1,000")
        for way, start in ("back", steps * _RECORDS_PER_MOVE), ("on", 0):
            offsets = [abs(start - step * _RECORDS_PER_MOVE) for step in range(steps)]
            pairs = [(step_ms(early + n), step_ms(late - steps * _RECORDS_PER_MOVE + n)) for n in offsets]
            early_ms, late_ms = map(median, zip(*pairs, strict=True))
            print(f"a step {way}: {early_ms:.1f} ms and {late_ms:.1f} ms, {late_ms / early_ms:.2f}x")


async def _play(service: Service) -> tuple[str, int]:
    async with context_of(service) as context:
        table = await long_game_at(context, [(await players.register(context, name))[0] for name in "AB"])
    return table.id, table.seq


if __name__ == "__main__":
    typer.run(main)
