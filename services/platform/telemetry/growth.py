"""Which streams grow fastest. Each process adds its largest counts to a tally that soon expires."""

import asyncio
from collections import Counter
from contextlib import suppress
from functools import partial

from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Shard, Stream
from events.store.omissions import from_first
from events.store.shard_clock import shard_time

FAMILY = "growth"
_REPORT_EVERY_S = 2.0
_MOST_REPORTED = 32
_WINDOW_MS = 15_000

written: Counter[str] = Counter()
"""The bytes that this process has lately added to each table, by its stream's name."""


async def keep_reporting(database: Database) -> None:
    """Keeps moving the largest counts from `written` into the tally."""
    while True:
        await asyncio.sleep(_REPORT_EVERY_S)
        largest = written.most_common(_MOST_REPORTED)
        written.clear()
        if largest:
            with suppress(Unavailable):
                await from_first(database, partial(_report, database, largest))


async def fastest(database: Database, most: int) -> list[tuple[Stream, int]]:
    """The streams that grew fastest in the last 15 to 30 s, each with its bytes a minute."""
    return await from_first(database, partial(_fastest, database, most))


async def _report(database: Database, largest: list[tuple[str, int]], shard: Shard) -> None:
    key = shard.key(f"{FAMILY}:{(await shard_time(database, shard)).now // _WINDOW_MS}").text
    await asyncio.gather(
        *(database.call(shard, "ZINCRBY", key, size, name) for name, size in largest),
        database.call(shard, "PEXPIRE", key, 3 * _WINDOW_MS),
    )


async def _fastest(database: Database, most: int, shard: Shard) -> list[tuple[Stream, int]]:
    window, elapsed_ms = divmod((await shard_time(database, shard)).now, _WINDOW_MS)
    sizes: Counter[str] = Counter()
    for key in (shard.key(f"{FAMILY}:{one}").text for one in (window - 1, window)):
        flat = await database.call(shard, "ZREVRANGE", key, 0, 2 * most, "WITHSCORES")
        sizes.update({name.decode(): int(size) for name, size in zip(flat[::2], flat[1::2], strict=True)})
    span_ms = _WINDOW_MS + elapsed_ms
    return [(Stream.named(name), size * 60_000 // span_ms) for name, size in sizes.most_common(most)]
