"""What a table's age costs, and how fast its log folds. Run: python -m benchmarks.age"""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from statistics import median
from time import perf_counter
from typing import Any
from uuid import UUID

import typer
import uvloop
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from redis import Redis
from websockets.sync.client import ClientConnection, connect

from benchmarks.seating import context_of, next_order, seat
from benchmarks.service import Service, serving
from engine.messages import Refusal
from engine.table.settings import Settings
from services.features.accounts import players
from services.platform import orders
from services.platform.commit.tables import TABLES

_SETTINGS = Settings("videtwolle", seats=4, turn_ms=3_600_000, pause_ms=0)


def main(records: int = 100_000, moves: int = 600) -> None:
    with serving() as service:
        tokens, (new, old) = uvloop.run(_tables(service, (100, records)))
        move_ms, reconnect_ms = _costs(service, tokens, (new, old), moves)
        for name, (young, aged) in (("a move", move_ms), ("reconnecting", reconnect_ms)):
            print(f"{name}: {young:.2f} ms new, {aged:.2f} ms after {records:,} records; {aged / young:.2f}x")
        rates = [(uvloop.run(_fold_rate(service, old)), _eventsourcing_rate(20_000)) for _ in range(3)]
        ours, theirs = map(median, zip(*rates, strict=True))
        print(f"folding: {ours:,.0f} events/s, and eventsourcing {theirs:,.0f}; {ours / theirs:.2f}x")
        uvloop.run(_report_size(service, old))


async def _tables(service: Service, sizes: tuple[int, int]) -> tuple[list[str], list[str]]:
    async with context_of(service) as context:
        people = [await players.register(context, f"Player {number}") for number in range(4)]
        ids = [await seat(context, _SETTINGS, [wallet for wallet, _ in people]) for _ in sizes]
        for table_id, size in zip(ids, sizes, strict=True):
            table = (await context.tables.read(table_id)).state
            while table.seq < size:
                with suppress(Refusal):  # a worker came first
                    await orders.to_table(context, table_id, next_order(table))
                table = (await context.tables.read_cached(table_id)).state
    return [token for _, token in people], ids


def _costs(
    service: Service, tokens: list[str], ids: tuple[str, str], moves: int
) -> tuple[list[float], list[float]]:
    """Returns the median milliseconds at each table. It alternates between the two."""

    @contextmanager
    def opened(table_id: str, **hello: object) -> Iterator[tuple[ClientConnection, Any]]:
        url = f"{service.url.replace('http', 'ws')}/v1/tables/{table_id}/live"
        with connect(url, proxy=None, max_queue=None) as socket:
            socket.send(json.dumps({"type": "hello", **hello}))
            yield socket, json.loads(socket.recv())["view"]

    moving: dict[str, list[float]] = {table_id: [] for table_id in ids}
    rejoining: dict[str, list[float]] = {table_id: [] for table_id in ids}
    with ExitStack() as stack:
        seats = {id: [stack.enter_context(opened(id, token=token)) for token in tokens] for id in ids}
        sockets = {id: [socket for socket, _ in seats[id]] for id in ids}
        views = {id: [view for _, view in seats[id]] for id in ids}
        for _ in range(moves):
            for table_id in ids:
                while not views[table_id][0]["to_act"]:
                    views[table_id] = [json.loads(socket.recv())["view"] for socket in sockets[table_id]]
                [mover] = views[table_id][0]["to_act"]
                began = perf_counter()
                sockets[table_id][mover].send(json.dumps(views[table_id][mover]["you"]["legal"][0]))
                views[table_id] = [json.loads(socket.recv())["view"] for socket in sockets[table_id]]
                moved = perf_counter()
                with opened(table_id, token=tokens[0], after=views[table_id][0]["seq"] - 20):
                    rejoining[table_id].append((perf_counter() - moved) * 1000)
                moving[table_id].append((moved - began) * 1000)
    return list(map(median, moving.values())), list(map(median, rejoining.values()))


async def _fold_rate(service: Service, table_id: str) -> float:
    async with context_of(service) as context:
        began, state = perf_counter(), None
        async for commit in context.reader.forwards(TABLES.stream(table_id)):
            state = TABLES.fold(state, commit).state
        return (state.seq if state else 0) / (perf_counter() - began)


class _Seats(Aggregate):
    """A minimal `eventsourcing` aggregate, so that the time measured is the library's own."""

    def __init__(self) -> None:
        self.paid = [0] * 4

    @event("Paid")
    def pay(self, seat: int, amount: int) -> None:
        self.paid[seat] += amount


def _eventsourcing_rate(events: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        env = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": f"{folder}{os.sep}events.db"}
        application = Application[UUID](env=env)
        seats = _Seats()
        for number in range(events - 1):
            seats.pay(number % 4, 10)
        application.save(seats)
        began = perf_counter()
        application.repository.get(seats.id)
        return events / (perf_counter() - began)


async def _report_size(service: Service, table_id: str) -> None:
    async with context_of(service) as context:
        table = (await context.tables.read(table_id)).state
    with Redis.from_url(service.redis_url) as redis:
        size = redis.memory_usage(TABLES.stream(table_id).key, samples=0) or 0
    print(f"in Redis: {size / table.seq:,.0f} bytes a record, {size / table.games_finished:,.0f} a game")


if __name__ == "__main__":
    typer.run(main)
