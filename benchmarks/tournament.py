"""Bots on `croupier-client` play a Swiss on two API nodes. How soon is each round ready?"""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from typing import Any

import typer
import uvloop
from croupier_client import AsyncClient, Bot

from benchmarks.service import Service, serving
from services.api.uvicorn.server import allow_many_sockets


def main(bots: int = 256) -> None:
    allow_many_sockets()
    with serving(RATE_LIMITS="on", flags=("--nodes", "2")) as service:
        export = uvloop.run(_hold(service, bots))
    lines = [json.loads(line) for line in export.splitlines()]
    for number, (ready_ms, length_ms) in enumerate(_rounds(lines), 1):
        print(
            f"round {number}: its tables were ready in {ready_ms} ms, and it lasted {length_ms / 1000:.1f} s"
        )
    print(f"{sum(line.get('type') == 'turn_timed_out' for line in lines)} time-outs")
    began_s = time.perf_counter()
    subprocess.run([sys.executable, "-m", "services.cli", "verify", "-"], input=export, check=True)
    print(f"{len(export) / 1e6:.0f} MB were verified in {time.perf_counter() - began_s:.0f} s")


async def _hold(service: Service, bots: int) -> bytes:
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(AsyncClient(service.url)) for _ in range(bots)]
        for number, client in enumerate(clients):
            await client.register(f"Bot {number}")
        made = await clients[0].create_tournament(
            game="videtwolle", format="swiss", entry_fee=100, rated=True
        )
        await asyncio.gather(*(client.send_to_tournament(made["id"], "join") for client in clients))
        playing = asyncio.gather(*(Bot(client, _stand).enter(made["id"]) for client in clients))
        await asyncio.sleep(3)  # while their feeds open
        await clients[0].send_to_tournament(made["id"], "start")
        await playing
        return await clients[0].export_tournament(made["id"])


async def _stand(view: object) -> dict[str, str]:
    return {"type": "ready"}


def _rounds(lines: list[dict[str, Any]]) -> list[tuple[int, int]]:
    """Returns two times in ms for each round: the wait for its `tables_opened`, and the play after that."""
    ended, round = {0: 0}, 0
    for line in lines:
        if line.get("type") == "table_created":
            round = line["data"]["match"]["round"]
        if line.get("type") in ("tournament_started", "game_ended"):
            ended[round] = max(ended.get(round, 0), line["at"])
    opened = [line["at"] for line in lines if line.get("type") == "tables_opened"]
    return [(at - ended[before], ended[before + 1] - at) for before, at in enumerate(opened)]


if __name__ == "__main__":
    typer.run(main)
