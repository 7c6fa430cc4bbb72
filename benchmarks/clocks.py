"""How late time-outs come, and what an idle service costs. Run: python -m benchmarks.clocks"""

import asyncio
import gc
import json
import subprocess
import sys
import time
from typing import Annotated

import typer
import uvloop
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.seating import context_of, seat
from benchmarks.service import Service, percentile, serving
from engine.table.settings import Settings
from services.features.accounts import players

LATENESS_ALLOWED_MS = 100
AFTER_A_KILL_ALLOWED_MS = 3000
_KILL_EVERY_S = 4
_FROZEN_S = 0.5


class Lateness:
    """How late each time-out was: by the log's own times, and as heard on a socket."""

    def __init__(self) -> None:
        self.recorded: list[float] = []
        self.heard: list[float] = []
        gc.disable()  # a pause of ours would count against the service

    async def watch(self, socket: ClientConnection) -> None:
        await socket.send('{"type": "hello"}')
        async for frame in socket:
            now = time.time() * 1000
            for record in json.loads(frame).get("records", ()):
                if record["type"] == "turn_timed_out":
                    self.recorded.append(record["at"] - record["data"]["deadline"])
                    self.heard.append(now - record["data"]["deadline"])

    def report(self, where: str) -> None:
        print(f"{len(self.recorded):,} time-outs at {where}; {sum(late < 0 for late in self.recorded)} early")
        for name, lateness in (("in the log", self.recorded), ("heard on a socket", self.heard)):
            p50, p99 = percentile(lateness, 0.5), percentile(lateness, 0.99)
            print(
                f"lateness {name}: p50 {p50:.0f} ms, p99 {p99:.0f} ms, worst {max(lateness):.0f} ms;"
                f" p99 is {p99 / LATENESS_ALLOWED_MS:.2f} of the {LATENESS_ALLOWED_MS} ms allowed"
            )


def main(
    tables: int = 30,
    turn_ms: int = 500,
    seconds: Annotated[int, typer.Option(help="For each of: idling, time-outs, and killing workers")] = 20,
) -> None:
    with serving() as service:
        before = service.cpu_s()
        time.sleep(seconds)
        print(f"idle: {(service.cpu_s() - before) / seconds:.1%} of a core, over all processes")
        uvloop.run(_watch_tables(service, tables, turn_ms, seconds))


async def _watch_tables(service: Service, tables: int, turn_ms: int, seconds: int) -> None:
    """Seats two players who never move, so that time-outs, payouts and deals follow each other for ever."""
    settings = Settings("videtwolle", seats=2, turn_ms=turn_ms, pause_ms=0, max_timeouts=10**6)
    lateness, watchers = Lateness(), []
    async with context_of(service) as context:
        pair = [(await players.register(context, name))[0] for name in ("One", "Two")]
        for _ in range(tables):
            url = f"{service.url.replace('http', 'ws')}/v1/tables/{await seat(context, settings, pair)}/live"
            watchers.append(asyncio.create_task(lateness.watch(await connect(url, proxy=None))))
    service.watch_the_disk()
    await asyncio.sleep(seconds)
    lateness.report(f"{tables} tables")
    service.report_the_disk()

    lateness.recorded.clear()
    kills = await asyncio.to_thread(_kill_workers, service, seconds)
    worst = max(lateness.recorded)
    print(
        f"with one of two workers killed {kills} times: worst {worst:.0f} ms,"
        f" {worst / AFTER_A_KILL_ALLOWED_MS:.2f} of the {AFTER_A_KILL_ALLOWED_MS} ms allowed"
    )
    for watcher in watchers:
        watcher.cancel()


def _kill_workers(service: Service, seconds: int) -> int:
    """Keeps killing `serve`'s worker, which `serve` replaces. A second worker carries on meanwhile."""
    command = [sys.executable, "-m", "services.cli", "worker", "--redis-url", service.redis_url]
    kills = max(1, seconds // _KILL_EVERY_S - 1)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as second:
        try:
            for _ in range(kills):
                time.sleep(_KILL_EVERY_S)
                victim = service.child("worker")
                victim.suspend()  # until it has been handed a job, so that it dies holding leases
                time.sleep(_FROZEN_S)
                victim.kill()
            time.sleep(_KILL_EVERY_S)
        finally:
            second.terminate()
    return kills


if __name__ == "__main__":
    typer.run(main)
