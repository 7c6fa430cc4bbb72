"""Times one table's moves while another address floods a route, and watches the node's memory.

Each flood meets a new API process, with empty caches and full budgets. It needs Linux, where every
127.x.x.x address is the machine's own.
"""

import json
import re
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from typing import Annotated, NamedTuple

import httpx
import psutil
import typer
import uvloop
from redis import Redis
from websockets.sync.client import connect

from benchmarks.flood import load
from benchmarks.flood.floods import floods
from benchmarks.flood.scene import set_up
from benchmarks.seating import context_of, seat
from benchmarks.service import Service, percentile, serving
from engine.table.settings import Settings
from services.api.uvicorn.server import allow_many_sockets
from services.features.accounts import players

_MOVE_EVERY_S = 0.01


class _Bystanders(NamedTuple):
    table: str
    tokens: list[str]


def main(
    seconds: float = 6, only: Annotated[str, typer.Option(help="Floods whose line matches this.")] = ""
) -> None:
    allow_many_sockets()
    with ProcessPoolExecutor(1) as flooder, serving(RATE_LIMITS="on") as service:
        flooder.submit(int).result()  # starts the pool's process now, before we have sockets
        every = list(floods(uvloop.run(set_up(service))))
        bystanders = uvloop.run(_seat_bystanders(service))
        quiet_ms = percentile(_play(service, bystanders, seconds)[0], 0.99)
        print(f"With no flood, p99 is {quiet_ms:.1f} ms.\n")
        print(
            "| route | flood | p99 ms | times quiet | worst ms | node grew, MB | Redis grew, MB | replies |"
        )
        print("|---" * 8 + "|")
        for flood in (one for one in every if re.search(only, f"{one.route} {one.what}")):
            _restart_api(service)
            stored = _stored_bytes(service)
            replies = flooder.submit(load.send, flood, httpx.URL(service.url).port or 0, "127.0.0.2", seconds)
            times_ms, grew_bytes = _play(service, bystanders, seconds)
            p99_ms = percentile(times_ms, 0.99)
            cells = (
                *(
                    flood.route,
                    flood.what,
                    f"{p99_ms:.0f}",
                    f"{p99_ms / quiet_ms:.1f}x",
                    f"{max(times_ms):.0f}",
                ),
                *(f"{size / 1e6:.0f}" for size in (grew_bytes, max(0, _stored_bytes(service) - stored))),
                ", ".join(f"{count} of {status}" for status, count in sorted(replies.result().items())),
            )
            print(f"| {' | '.join(cells)} |", flush=True)


async def _seat_bystanders(service: Service) -> _Bystanders:
    async with context_of(service) as context:
        people = [await players.register(context, name) for name in ("Ann", "Bob")]
        settings = Settings("videtwolle", seats=2, turn_ms=None, pause_ms=0, listed=False)
        table = await seat(context, settings, [wallet for wallet, _ in people])
    return _Bystanders(table, [token for _, token in people])


def _restart_api(service: Service) -> None:
    service.child("api").kill()
    while True:
        with suppress(httpx.TransportError):
            if httpx.get(f"{service.url}/readyz", trust_env=False, timeout=30).is_success:
                return


def _stored_bytes(service: Service) -> int:
    with Redis.from_url(service.redis_url) as redis:
        return int(redis.info("memory")["used_memory_dataset"])


def _resident_bytes(node: psutil.Process) -> int:
    total = 0
    for process in (node, *node.children()):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def _play(service: Service, bystanders: _Bystanders, seconds: float) -> tuple[list[float], int]:
    """Each move's time in ms, until both seats have it, and how much the node and its children grew."""
    node, url = (
        service.child("api"),
        f"ws{service.url.removeprefix('http')}/v1/tables/{bystanders.table}/live",
    )
    least = most = _resident_bytes(node)
    with ExitStack() as held:
        sockets = [held.enter_context(connect(url, proxy=None, open_timeout=60)) for _ in bystanders.tokens]
        for socket, token in zip(sockets, bystanders.tokens, strict=True):
            socket.send(json.dumps({"type": "hello", "token": token}))
        views = [json.loads(socket.recv())["view"] for socket in sockets]

        def reach(seq: int) -> None:
            for number, socket in enumerate(sockets):
                while views[number]["seq"] < seq:
                    views[number] = json.loads(socket.recv(60)).get("view", views[number])

        times_ms: list[float] = []
        ends_s = time.monotonic() + seconds
        while time.monotonic() < ends_s:
            reach(seq := max(view["seq"] for view in views))
            if views[0]["to_act"]:
                [mover], began_s = views[0]["to_act"], time.perf_counter()
                sockets[mover].send(json.dumps(views[mover]["you"]["legal"][0]))
                reach(seq + 1)
                times_ms.append((time.perf_counter() - began_s) * 1000)
            else:
                reach(seq + 1)
            most = max(most, _resident_bytes(node)) if len(times_ms) % 8 == 0 else most
            time.sleep(_MOVE_EVERY_S)
    return times_ms, max(most, _resident_bytes(node)) - least


if __name__ == "__main__":
    typer.run(main)
