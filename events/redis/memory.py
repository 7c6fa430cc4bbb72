"""Measures how full each Redis server's memory is."""

import asyncio
from time import monotonic
from typing import NamedTuple

from events.redis.database import Database
from events.redis.keys import Shard

_FRESH_S = 0.25


class Memory(NamedTuple):
    """A server's memory. With no `maxmemory`, the limit is its machine's."""

    used_bytes: int
    limit_bytes: int

    @property
    def fullness(self) -> float:
        return self.used_bytes / self.limit_bytes if self.limit_bytes else 0.0


class MemoryGauge:
    """Reads the memory of a shard's server, at most a few times a second."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._readings: dict[object, tuple[float, asyncio.Task[Memory]]] = {}

    async def read(self, shard: Shard) -> Memory:
        server = await self._database.topology.connection_for(shard)
        stale_at_s, reading = self._readings.get(server, (0.0, None))
        if reading is None or monotonic() >= stale_at_s:
            reading = asyncio.create_task(self._ask(shard))  # one reading serves all of a server's shards
            reading.add_done_callback(lambda task: task.cancelled() or task.exception())
            self._readings[server] = monotonic() + _FRESH_S, reading
        return await asyncio.shield(reading)

    async def _ask(self, shard: Shard) -> Memory:
        report = await self._database.info(shard, "memory")
        used = int(report.get("used_memory", 0)) - int(report.get("mem_not_counted_for_evict", 0))
        return Memory(used, int(report.get("maxmemory", 0)) or int(report.get("total_system_memory", 0)))
