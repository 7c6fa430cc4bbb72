"""Which processes are alive. Each says so every few seconds, in a record that soon expires."""

import asyncio
import os
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any

from msgspec import DecodeError, Struct, json

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Shard
from events.store.omissions import from_first
from events.store.shard_clock import shard_time

API, WORKER, BOTS = ROLES = "api", "worker", "bots"

FAMILY = "processes"
_PRESENCE = scripts.load("presence", package=__package__, even_if_full=True)
_EVERY_S = 3.0
_LASTS_MS = 10_000


class LiveProcess(Struct, frozen=True):
    """A process that was heard from in the last 10 s."""

    role: str
    """`api`, `worker`, or `bots` for the child of a worker that plays them."""
    name: str
    """Its host and process id."""
    version: str
    started_at: int
    last_seen_at: int
    sockets: int | None = None
    """An API node's open WebSockets."""
    queue_works: bool | None = None
    """Whether the queue takes a worker's jobs."""
    untrusted_proxy: str | None = None
    """An address that has forwarded requests to this API node in the last hour, and isn't a trusted proxy."""


def name_of(pid: int) -> str:
    """The name of a process on this machine."""
    return f"{socket.gethostname()}:{pid}"


async def keep_announcing(
    database: Database, role: str, status: Callable[[], Awaitable[dict[str, Any]]]
) -> None:
    """`status` returns the fields of `LiveProcess` that only this role has."""
    name, release, started_at = name_of(os.getpid()), version("croupier"), 0

    async def announce(details: dict[str, Any], shard: Shard) -> None:
        nonlocal started_at
        now = (await shard_time(database, shard)).now
        started_at = started_at or now
        record = json.encode(LiveProcess(role, name, release, started_at, now, **details))
        await database.run(shard, _PRESENCE, [shard.key(FAMILY).text], (record, now, _LASTS_MS))

    while True:
        with suppress(Unavailable):
            await from_first(database, partial(announce, await status()))
        await asyncio.sleep(_EVERY_S)


async def live(database: Database, shard: Shard) -> list[LiveProcess]:
    """The live processes, by role and name. They announce themselves in the first shard that is up."""
    since = (await shard_time(database, shard)).now - _LASTS_MS
    latest = {}
    for record in await database.call(shard, "ZRANGEBYSCORE", shard.key(FAMILY).text, f"({since}", "+inf"):
        with suppress(DecodeError):
            process = json.decode(record, type=LiveProcess)
            latest[process.role, process.name] = process
    return [latest[key] for key in sorted(latest)]
