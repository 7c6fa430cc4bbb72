"""Knows which of a Cluster's shards are down, so that nobody waits on one to find that out again.

Otherwise each call would take seconds to fail, and hold up whatever else its caller does on other shards.
"""

import asyncio
from contextvars import Context

from redis.exceptions import ClusterDownError, MovedError, ResponseError

from events.redis.connection import Unavailable
from events.redis.keys import Shard
from events.redis.topology import Topology

_ASK_EVERY_S = 0.05


class Outages:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._causes: dict[Shard, str] = {}
        self._probes: set[asyncio.Task[None]] = set()

    def require_up(self, shard: Shard) -> None:
        if self._causes and shard in self._causes:
            raise Unavailable(self._causes[shard])

    def begin(self, shard: Shard, cause: str) -> None:
        """Marks the shard as down until a probe finds that it answers."""
        if shard not in self._causes:
            self._probes.add(probe := asyncio.create_task(self._probe(shard), context=Context()))
            probe.add_done_callback(self._probes.discard)
        self._causes[shard] = cause

    async def close(self) -> None:
        for probe in self._probes:
            probe.cancel()
        await asyncio.gather(*self._probes, return_exceptions=True)

    async def _probe(self, shard: Shard) -> None:
        try:
            while not await self._answers(shard):
                await asyncio.sleep(_ASK_EVERY_S)
                await self._topology.survey()
        finally:
            del self._causes[shard]

    async def _answers(self, shard: Shard) -> bool:
        question = self._topology.connections[shard].call("EXISTS", shard.fence)
        try:
            await self._topology.unless_replaced(shard, question)
        except MovedError as moved:
            await self._topology.note_moved(shard, (moved.host, moved.port))
            return False
        except (Unavailable, ClusterDownError) as error:
            self._causes[shard] = str(error)
            return False
        except ResponseError:
            pass  # the server answered, so the shard is up; callers will meet any other error themselves
        return True
