"""Times the audit of a long log, and the export of an old table's game. Run: python -m benchmarks.audit"""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random
from secrets import token_hex
from statistics import median
from typing import Annotated, NamedTuple

import httpx
import psutil
import typer
import uvloop

from benchmarks.service import Service, serving
from engine import table as tables
from engine.messages import SERVICE, Decision, Funds, Order, Refusal
from engine.table import Inputs, Table
from engine.table.commands import Close, Deal, Settle, Sit
from engine.table.settings import Settings
from events.log.record import GENESIS
from events.redis.database import Database
from events.store.writer import Append, Derived, StreamWriter
from services.features.registry import PROJECTIONS
from services.platform.commit.projection import changes
from services.platform.commit.tables import TABLES

MEMORY_ALLOWED_MB = 150
_NEW_TABLE_RECORDS = 200
_COMMITS_PER_BATCH = 200
_AHEAD_MS = 60_000  # Redis turns away a commit that was decided seconds ago, as one in a batch may be


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    api_peak_mb: float


def main(
    records: Annotated[int, typer.Option(min=10, help="In the long log; the short has a tenth")] = 1_000_000,
    openings: Annotated[int, typer.Option(min=1, help="Requests timed for each way to open a game")] = 200,
) -> None:
    with serving() as service, tempfile.TemporaryDirectory() as folder:
        sizes = _NEW_TABLE_RECORDS, records // 10, records
        new, short, long = (uvloop.run(_load(service.redis_url, size)) for size in sizes)
        few, many = (_audit(service, table, Path(folder)) for table in (short, long))
        for command, cost in many.items():
            print(
                f"{command}: {short.seq:,} records in {few[command].seconds:.1f} s"
                f" and {few[command].peak_mb:.0f} MB; {long.seq:,} in {cost.seconds:.1f} s"
                f" and {cost.peak_mb:.0f} MB; {cost.seconds / few[command].seconds:.1f} times as long,"
                f" and {cost.peak_mb / MEMORY_ALLOWED_MB:.2f} of the {MEMORY_ALLOWED_MB} MB allowed"
            )
        print(
            f"the API node while exporting: {few['export'].api_peak_mb:.0f} MB,"
            f" then {many['export'].api_peak_mb:.0f} MB"
        )
        _compare_openings(service, new, long, openings)


async def _load(redis_url: str, records: int) -> Table:
    """Writes a closed table's log straight into Redis, with nothing due, so that no worker adds to it."""
    database = Database.at(redis_url)
    writer, commits = StreamWriter(database), _commits(records)
    state, head = None, GENESIS
    projections = [projection for projection in PROJECTIONS if projection.source is TABLES]
    while batch := list(islice(commits, _COMMITS_PER_BATCH)):
        appends = []
        for decision in batch:
            commit = TABLES.seal(state, head, decision)
            derived = Derived({}, *changes(projections, state, decision, commit))
            appends.append(writer.append(TABLES.stream(decision.state.id), head, commit, derived))
            state, head = decision.state, commit[-1].public.head
        if set(await asyncio.gather(*appends)) != {Append.DONE}:
            raise RuntimeError("Redis turned a commit away")
    await database.close()
    assert state
    return state


def _commits(records: int) -> Iterator[Decision[Table]]:
    """Has two players move at random, until the log has the given number of records."""
    random = Random(0)
    settings = Settings("videtwolle", seats=2, pause_ms=0, options={"build_cost": 1})
    decision = tables.create(token_hex(12), "player-0", settings, _inputs())
    while not isinstance(decision, Refusal):
        yield decision
        if decision.state.status == "closed":
            return
        decision = tables.decide(decision.state, _next_order(decision.state, records, random), _inputs())
    raise decision


def _next_order(table: Table, records: int, random: Random) -> Order:
    if (taken := len(table.seats)) < table.size:
        return Order(f"player-{taken}", Sit(10**9), Funds(token_hex(12), f"Player {taken}"))
    if table.status == "playing":
        [seat] = table.dealt.clocks
        return Order(table.seats[seat].player, random.choice(tables.legal(table, seat)))
    if table.status == "settling":
        return Order(SERVICE, Settle())
    return Order(SERVICE, Deal()) if table.seq < records else Order("player-0", Close())


def _inputs() -> Inputs:
    return Inputs(int(time.time() * 1000) + _AHEAD_MS, token_hex(32))


def _audit(service: Service, table: Table, folder: Path) -> dict[str, Cost]:
    log, report = folder / "log.jsonl", folder / "report.txt"
    return {
        "export": _run(service, ["export", table.id, "--url", service.url], log),
        "replay": _run(service, ["replay", str(log)], report),
        "verify": _run(service, ["verify", str(log)], report),
    }


def _run(service: Service, arguments: list[str], output: Path) -> Cost:
    """Times a command, and samples its memory: the kernel's peak for a child starts at its parent's size."""
    api, started, peak, api_peak = service.child("api"), time.perf_counter(), 0, 0
    with output.open("wb") as file:
        command = psutil.Popen([sys.executable, "-m", "services.cli", *arguments], stdout=file)
        while command.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, command.memory_info().rss)
            api_peak = max(api_peak, api.memory_info().rss)
            time.sleep(0.02)
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, arguments)
    return Cost(time.perf_counter() - started, peak / 1e6, api_peak / 1e6)


def _compare_openings(service: Service, new: Table, old: Table, openings: int) -> None:
    """Both tables were played with the same choices, so their second games are alike in length."""
    with httpx.Client(base_url=f"{service.url}/v1/tables", trust_env=False) as http:

        def median_ms(path: str) -> float:
            replies = (http.get(path).raise_for_status() for _ in range(openings))
            return median(reply.elapsed.total_seconds() for reply in replies) * 1000

        early = http.get(f"/{new.id}/games").raise_for_status().json()["items"][1]
        assert old.last_result
        for where, table, number, seq in (
            ("a new table", new, 2, early["last_seq"]),
            ("the old table", old, 2, early["last_seq"]),
            ("the old table", old, old.last_result.number, old.last_result.last_seq),
        ):
            export = f"/{table.id}/export?game={number}"
            print(
                f"game {number:,} of {where}: view at its end {median_ms(f'/{table.id}?at={seq}'):.1f} ms,"
                f" export of {len(http.get(export).content.splitlines()) - 1} records"
                f" {median_ms(export):.1f} ms"
            )


if __name__ == "__main__":
    typer.run(main)
