"""Redis, as the rest of this package uses it: commands and scripts addressed to a shard."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from redis.asyncio import ConnectionPool
from redis.exceptions import NoScriptError, ResponseError

from events.keys import SHARDS, Shard
from events.link import Argument, Connect, Link, Unavailable
from events.scripts import Script


class Database:
    def __init__(self, connect: Connect) -> None:
        self.connect = connect
        self._link = Link(connect)

    @classmethod
    def at(cls, url: str) -> "Database":
        # The link times whole batches, which costs less than the client's timer on every reply.
        pool = ConnectionPool.from_url(url, protocol=2, socket_timeout=None)
        return cls(pool.make_connection)

    async def call(self, shard: Shard, *command: Argument) -> Any:
        try:
            return await self._link.call(*command)
        except NoScriptError:
            raise
        except ResponseError as error:
            # Full, read-only, busy or failing to save: none of them is the caller's doing.
            raise Unavailable(str(error)) from error

    async def run(self, shard: Shard, script: Script, keys: Sequence[str], args: Sequence[Argument]) -> Any:
        try:
            return await self.call(shard, "EVALSHA", script.sha, len(keys), *keys, *args)
        except NoScriptError:
            return await self.call(shard, "EVAL", script.source, len(keys), *keys, *args)

    async def scan(self, pattern: str) -> AsyncIterator[str]:
        """Every key that matches, some perhaps twice."""
        cursor = b"0"
        while True:
            cursor, keys = await self.call(SHARDS[0], "SCAN", cursor, "MATCH", pattern, "COUNT", 1000)
            for key in keys:
                yield key.decode(errors="replace")
            if cursor == b"0":
                return

    async def close(self) -> None:
        await self._link.close()
