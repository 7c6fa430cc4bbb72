"""One table with a crowd of spectators. Run: python -m benchmarks.spectators"""

import asyncio
import json
import time
from contextlib import ExitStack
from statistics import median
from typing import cast

import httpx
import typer
import uvloop

from benchmarks.flood.load import frame, upgrade
from benchmarks.seating import context_of, next_order, seat
from benchmarks.service import Service, percentile, serving
from engine.game import Move
from engine.table.settings import Settings
from services.api.uvicorn.server import allow_many_sockets
from services.features.accounts import players
from services.platform import orders

_HELLOS = {
    "plain": {},
    "browser": {"story": True, "patches": True, "receipts": True},
    "lean": {"patches": True, "records": False},
}


class _Crowd:
    """Counts the spectators who have yet to see a hash. To save CPU, it doesn't parse their frames."""

    def __init__(self) -> None:
        self.wanted, self.missing, self.received_bytes = b"", set[object](), 0
        self.all_seen = asyncio.Event()
        self.members: list[_Spectator] = []

    async def sees(self, hash: str) -> None:
        self.wanted = hash.encode()
        self.missing = {one for one in self.members if self.wanted not in one.recent}
        self.all_seen.clear()
        if self.missing:
            await asyncio.wait_for(self.all_seen.wait(), 60)


class _Spectator(asyncio.Protocol):
    def __init__(self, crowd: _Crowd, path: str, hello: bytes) -> None:
        self._crowd, self._path, self._hello, self.recent = crowd, path, hello, b""
        crowd.members.append(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(upgrade(self._path))

    def data_received(self, data: bytes) -> None:
        if self._hello:
            self._transport.write(self._hello)
            self._hello = b""
        crowd, self.recent = self._crowd, self.recent[-64:] + data
        crowd.received_bytes += len(data)
        if crowd.wanted in self.recent:
            crowd.missing.discard(self)
            if not crowd.missing:
                crowd.all_seen.set()


def main(spectators: int = 1000, moves: int = 100) -> None:
    allow_many_sockets()
    with serving(RATE_LIMITS="on") as service:
        alone_ms = uvloop.run(_watch(service, "plain", 1, moves * 5))
        for client in _HELLOS:
            print(f"    {uvloop.run(_watch(service, client, spectators, moves)) / alone_ms:.0f}x one's CPU")


async def _watch(service: Service, client: str, spectators: int, moves: int) -> float:
    """Returns the node's CPU ms a move. Each spectator has an address of its own, which needs Linux."""
    loop, crowd, node = asyncio.get_running_loop(), _Crowd(), service.child("api")
    hello = frame(json.dumps({"type": "hello", **_HELLOS[client]}).encode())
    async with context_of(service) as context:
        people = [(await players.register(context, f"{client} {spectators} {n}"))[0] for n in range(4)]
        id = await seat(context, Settings("videtwolle", seats=4, turn_ms=60_000, pause_ms=0), people)
        with ExitStack() as sockets:
            for number in range(spectators):
                transport, _ = await loop.create_connection(
                    lambda: _Spectator(crowd, f"/v1/tables/{id}/live", hello),
                    *("127.0.0.1", httpx.URL(service.url).port or 0),
                    local_addr=(f"127.1.{number // 250}.{number % 250 + 1}", 0),
                )
                sockets.callback(transport.abort)
            await crowd.sees((await context.tables.read(id)).head.hash)
            delays_ms: list[float] = []
            cpu_s, crowd.received_bytes = sum(node.cpu_times()[:2]), 0
            while len(delays_ms) < moves:
                order = next_order((await context.tables.read(id)).state)
                if isinstance(order.command, Move):
                    began_s = time.perf_counter()
                    after = (await orders.to_table(context, id, order)).after
                    while after.state.status != "playing":  # a game's last move lasts until the next deal
                        after = await context.tables.read(id)
                    await crowd.sees(after.head.hash)
                    delays_ms.append((time.perf_counter() - began_s) * 1000)
            cpu_ms = (sum(node.cpu_times()[:2]) - cpu_s) * 1000 / moves
    print(
        f"{spectators:,} {client}: {cpu_ms:.1f} CPU ms a move,"
        f" {crowd.received_bytes // moves // spectators:,} bytes each;"
        f" the last has it after p50 {median(delays_ms):.0f} ms, p99 {percentile(delays_ms, 0.99):.0f} ms"
    )
    return float(cpu_ms)


if __name__ == "__main__":
    typer.run(main)
