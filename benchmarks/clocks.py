"""How late time-outs come, and what an idle service costs. Run: python -m benchmarks.clocks"""

import asyncio
import json
import time
from typing import Annotated, Any

import httpx
import typer
import uvloop
from websockets.asyncio.client import connect

from benchmarks.service import Service, percentile, serving

LATENESS_ALLOWED_MS = 100


def main(
    tables: int = 30,
    turn_ms: int = 500,
    seconds: Annotated[int, typer.Option(help="How long to watch the clocks, and the idle service")] = 20,
) -> None:
    with serving() as service:
        before = service.cpu_s()
        time.sleep(seconds)
        print(f"idle: {(service.cpu_s() - before) / seconds:.1%} of a core, over all processes")
        recorded, heard = uvloop.run(_watch_tables(service, tables, turn_ms, seconds))
    print(f"{len(recorded)} time-outs at {tables} tables, {sum(late < 0 for late in recorded)} early")
    for name, lateness in (("in the log", recorded), ("heard on a socket", heard)):
        p50, p99 = percentile(lateness, 0.5), percentile(lateness, 0.99)
        print(
            f"lateness {name}: p50 {p50:.0f} ms, p99 {p99:.0f} ms, worst {max(lateness):.0f} ms;"
            f" p99 is {p99 / LATENESS_ALLOWED_MS:.2f} of the {LATENESS_ALLOWED_MS} ms allowed"
        )


async def _watch_tables(
    service: Service, tables: int, turn_ms: int, seconds: int
) -> tuple[list[float], list[float]]:
    recorded: list[float] = []
    heard: list[float] = []

    async def watch(table_id: str) -> None:
        async with connect(
            f"{service.url.replace('http', 'ws')}/v1/tables/{table_id}/live", proxy=None
        ) as socket:
            await socket.send('{"type": "hello"}')
            async for frame in socket:
                now = time.time() * 1000
                for record in json.loads(frame).get("records", ()):
                    if record["type"] == "turn_timed_out":
                        recorded.append(record["at"] - record["data"]["deadline"])
                        heard.append(now - record["data"]["deadline"])

    async with httpx.AsyncClient(base_url=service.url, trust_env=False) as http:
        ids = [await _silent_table(http, number, turn_ms) for number in range(tables)]
    watchers = [asyncio.create_task(watch(table_id)) for table_id in ids]
    failed, watching = await asyncio.wait(watchers, timeout=seconds)
    for watcher in watching:
        watcher.cancel()
    await asyncio.gather(*failed)
    return recorded, heard


async def _silent_table(http: httpx.AsyncClient, number: int, turn_ms: int) -> str:
    """Two players who never move, so that time-outs, payouts and deals follow each other for ever."""

    async def post(path: str, body: dict[str, Any], token: str = "") -> Any:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return (await http.post(path, json=body, headers=headers)).raise_for_status().json()

    tokens = [(await post("/v1/players", {"name": f"{number}-{seat}"}))["token"] for seat in range(2)]
    settings = {"game": "videtwolle", "seats": 2, "turn_ms": turn_ms, "pause_ms": 0, "max_timeouts": 10**6}
    table_id: str = (await post("/v1/tables", settings, tokens[0]))["id"]
    for token in tokens:
        await post(f"/v1/tables/{table_id}/commands", {"type": "sit", "buy_in": 100_000}, token)
    return table_id


if __name__ == "__main__":
    typer.run(main)
