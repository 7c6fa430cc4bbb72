"""Many tables on the clock, each with a socket, on one node. Run: python -m benchmarks.crowd"""

import asyncio
import subprocess
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
import uvloop
from websockets.asyncio.client import connect

from benchmarks.clocks import Lateness
from benchmarks.seating import context_of, seat
from benchmarks.service import Service, serving
from engine.table.commands import Start
from engine.table.settings import Settings
from services.api.uvicorn.server import allow_many_sockets
from services.features.accounts import players
from services.features.tables.tables import submit

MEMORY_ALLOWED_MB = 1000
_AT_ONCE = 50


def main(
    tables: int = 10_000,
    time_outs_per_s: int = 500,
    seconds: int = 30,
    beside: Annotated[Path | None, typer.Option(help="An installed clone of another version.")] = None,
    rounds: Annotated[int, typer.Option(help="With --beside, how many turns each takes.")] = 3,
) -> None:
    if beside:
        flags = f"--tables {tables} --time-outs-per-s {time_outs_per_s} --seconds {seconds}".split()
        ratios = [_cores(Path(__file__).parents[1], flags) / _cores(beside, flags) for _ in range(rounds)]
        print(f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f}) the CPU of {beside.name}")
        return
    allow_many_sockets()
    with serving() as service:
        uvloop.run(_crowd(service, tables, time_outs_per_s, seconds))


def _cores(clone: Path, flags: list[str]) -> float:
    command = [str(clone.absolute() / ".venv/bin/python"), "-m", "benchmarks.crowd", *flags]
    report = subprocess.check_output(command, cwd=clone, text=True)
    print(f"{clone.name}: {report}", flush=True)
    return float(report.partition("busy: ")[2].split()[0])


async def _crowd(service: Service, tables: int, time_outs_per_s: int, seconds: int) -> None:
    """Nobody ever moves. The games start evenly over one turn's time, so their clocks run out evenly too."""
    turn_ms = tables * 1000 // time_outs_per_s
    settings = Settings("vswp", seats=3, turn_ms=turn_ms, pause_ms=0, max_timeouts=10**6)
    lateness, ids, watchers = Lateness(), [], []
    async with context_of(service) as context, AsyncExitStack() as sockets:
        people = [(await players.register(context, f"Player {n}"))[0] for n in range(tables // 10 * 2)]
        pairs = [people[n // 10 * 2 :][:2] for n in range(tables)]
        for first in range(0, tables, _AT_ONCE):
            ids += await asyncio.gather(*(seat(context, settings, pair) for pair in pairs[first:][:_AT_ONCE]))
        for table_id in ids:
            url = f"{service.url.replace('http', 'ws')}/v1/tables/{table_id}/live"
            socket = await sockets.enter_async_context(
                connect(url, proxy=None, ping_interval=None, close_timeout=0)
            )
            watchers.append(asyncio.create_task(lateness.watch(socket)))

        began, starts = time.monotonic(), []
        for number, (table_id, (host, _)) in enumerate(zip(ids, pairs, strict=True)):
            await asyncio.sleep(max(0, began + number / time_outs_per_s - time.monotonic()))
            starts.append(asyncio.create_task(submit(context, table_id, host, Start())))
        await asyncio.gather(*starts)
        cpu_before_s, roles_before_s = service.cpu_s(), service.cpu_s_by_role()
        service.watch_the_disk()
        failed, watching = await asyncio.wait(watchers, timeout=seconds)
        await asyncio.gather(*failed)

        print(f"{len(watching):,} sockets; busy: {(service.cpu_s() - cpu_before_s) / seconds:.2f} cores")
        for role, cpu_s in service.cpu_s_by_role().items():
            print(f"{role}: {(cpu_s - roles_before_s[role]) / seconds:.2f} cores")
        lateness.report(f"{tables:,} tables, {len(lateness.recorded) / seconds:.0f} a second")
        service.report_the_disk()
        for name in ("api", "worker"):
            megabytes = service.child(name).memory_info().rss / 1e6
            print(f"{name}: {megabytes:.0f} MB, {megabytes / MEMORY_ALLOWED_MB:.2f} of the 1 GB allowed")
        print(f"all processes, Redis too: {sum(p.memory_info().rss for p in service.family()) / 1e6:.0f} MB")
        for watcher in watching:
            watcher.cancel()


if __name__ == "__main__":
    typer.run(main)
