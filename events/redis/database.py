"""Redis, as the rest of this package uses it: commands and scripts addressed to a shard."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

from redis.asyncio import ConnectionPool
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import (
    AskError,
    ClusterDownError,
    MovedError,
    NoPermissionError,
    NoScriptError,
    ResponseError,
    TryAgainError,
)

from events.redis.connection import Argument, Connect, Connection, Unavailable
from events.redis.durability import Durability, Unsafe
from events.redis.inspection import Address, info_fields
from events.redis.keys import SHARDS, Shard
from events.redis.outages import Outages
from events.redis.reporting import Reporter
from events.redis.scripts import Script, for_each
from events.redis.topology import ConnectTo, Topology
from events.redis.url import for_connecting

_PATIENCE_S = 1.0  # how long to keep retrying while a Cluster fails over or moves a slot
_TRY_AGAIN_S = 0.02
_MOST_SCANS = 4 * len(SHARDS)  # a bound, since two servers can each redirect a shard to the other
_SERVERS_TROUBLE = re.compile(
    r"\b(BUSY|LOADING|MISCONF|NOREPLICAS|OOM|READONLY|UNBLOCKED)\b|non local key|cluster is down|hash slot"
)

_Answered = tuple[Connection, Any]
"""A reply, and the connection that it came by."""


class Run(NamedTuple):
    """One run of a script. The runs of one `run_each` must have equal numbers of keys, and of arguments."""

    shard: Shard
    keys: Sequence[str]
    args: Sequence[Argument]


class Damaged(Unavailable):
    """Redis is working, but a key holds data that this command can't use. Retrying won't help."""


class Database:
    """One Redis or a Cluster. With a `durability`, a reply waits until the data in it is that durable."""

    def __init__(
        self,
        connect: Connect,
        seed: Address | None = None,
        connect_to: ConnectTo | None = None,
        durability: Durability | None = None,
        any_role: bool = False,
        logs: bool = False,
    ) -> None:
        self.connect = connect
        self._reporter = Reporter(muted=not logs)
        self.topology = Topology(connect, seed, connect_to, durability, any_role, self._reporter)
        self._outages = Outages(self.topology)

    @classmethod
    def at(
        cls, url: str, durability: Durability | None = None, *, any_role: bool = False, logs: bool = False
    ) -> "Database":
        """The database at a URL. If that server is in a Cluster, the rest are found from it.

        With `any_role` it may be a replica, for a command that only reads. With `logs`, every error from
        Redis is logged, whatever the caller then does about it.
        """
        # A Connection times whole batches, which costs less than the client's timer on every reply.
        pool = ConnectionPool.from_url(for_connecting(url), protocol=2, socket_timeout=None)
        options = pool.connection_kwargs

        def connect_to(address: Address) -> AbstractConnection:
            there: dict[str, Any] = {**options, "host": address[0], "port": address[1]}
            return pool.connection_class(**there)

        seed = None if "path" in options else (options.get("host", "localhost"), options.get("port", 6379))
        return cls(pool.make_connection, seed, connect_to, durability, any_role, logs)

    async def call(self, shard: Shard, *command: Argument) -> Any:
        self._outages.require_up(shard)
        connection = self.topology.connections.get(shard) or await self._connection_for(shard)
        try:
            return await connection.call(*command)
        except (ResponseError, Unavailable) as error:
            _, answer = await self._call_again(shard, command, connection, error)
            return answer

    async def run(self, shard: Shard, script: Script, keys: Sequence[str], args: Sequence[Argument]) -> Any:
        try:
            return await self.call(shard, "EVALSHA", script.sha, len(keys), *keys, *args)
        except NoScriptError:
            return await self.call(shard, "EVAL", script.source, len(keys), *keys, *args)

    def groups(self, shards: Collection[Shard]) -> list[list[Shard]]:
        """The shards, in groups whose keys one script may use."""
        if self.topology.is_cluster is False:
            return [list(shards)] if shards else []
        return [[shard] for shard in shards]

    async def sharing_a_clock(self, shard: Shard) -> list[Shard]:
        """The shards that have one clock with this one: all on a single server, and in a Cluster only itself.

        The first of them has the clock's keys.
        """
        if self.topology.is_cluster is None:
            await self._connection_for(shard)
        return next(group for group in self.groups(SHARDS) if shard in group)

    async def run_each(self, script: Script, runs: Sequence[Run]) -> list[Any]:
        """The reply to each run, or its error. On one server they share a call, which costs far less."""
        replies: list[Any] = [None] * len(runs)
        if len(runs) > 1 and self.topology.is_cluster is False:
            keys, args = [key for run in runs for key in run.keys], [arg for run in runs for arg in run.args]
            try:
                replies = await self.run(runs[0].shard, for_each(script), keys, [*args, len(runs)])
            except Exception as error:
                return [error] * len(runs)
        if alone := [place for place, reply in enumerate(replies) if reply is None]:
            again = (self.run(runs[place].shard, script, *runs[place][1:]) for place in alone)
            for place, reply in zip(alone, await asyncio.gather(*again, return_exceptions=True), strict=True):
                replies[place] = reply
        return replies

    async def primaries(self, shards: Sequence[Shard] = SHARDS) -> list[Shard]:
        """Picks one of these shards for each primary that holds any of them."""
        return list({await self.topology.connection_for(shard): shard for shard in shards}.values())

    async def info(self, shard: Shard, *sections: str) -> dict[str, str]:
        """The INFO fields of a shard's server. Empty if the server denies INFO to this user."""
        try:
            report: bytes = await self.call(shard, "INFO", *sections)
        except Unavailable as error:
            if isinstance(error, Damaged) or isinstance(error.__cause__, NoPermissionError):
                return {}
            raise
        return info_fields(report)

    async def scan(self, pattern: str) -> AsyncIterator[str]:
        """Every key that matches, some perhaps twice.

        A key of a moving shard can leave a server before the scan reaches it. So the server that a shard is
        moving to is scanned afterwards, even if it has been scanned already.
        """
        await self.topology.survey()
        # For each server, the shards to look for there, and whether it is only importing each.
        unscanned: dict[Connection, dict[Shard, bool]] = {}
        for shard in SHARDS:
            unscanned.setdefault(await self.topology.connection_for(shard), {})[shard] = False
        for _ in range(_MOST_SCANS):
            shards = unscanned.pop(server := next(iter(unscanned)))
            async for keys in _pages(partial(_call_at, server, "SCAN"), pattern, 1000):
                for key in keys:
                    yield key.decode(errors="replace")
                for shard, move in (await self._moves(server, shards)).items():
                    target = self.topology.connection_to((move.host, move.port))
                    unscanned.setdefault(target, {})[shard] = not isinstance(move, MovedError)
            if not unscanned:
                return
        raise Unavailable("the Cluster's servers disagree about where a shard is")

    async def scan_key(
        self, shard: Shard, command: str, key: str, pattern: str = "*", page: int = 1000
    ) -> AsyncIterator[dict[bytes, bytes]]:
        """A hash's fields (HSCAN) or a sorted set's members (ZSCAN), in pages, some perhaps twice."""
        async for flat in _pages(partial(self._call_traced, shard, command, key), pattern, page):
            yield dict(zip(flat[::2], flat[1::2], strict=True))

    def report(self, shard: Shard, error: str) -> None:
        """Logs an error from a shard's server, unless it was logged lately."""
        self._reporter.warn("redis_error", server=self.topology.name_of(shard), error=error)

    async def close(self) -> None:
        await self._outages.close()
        await self.topology.close()

    async def _connection_for(self, shard: Shard) -> Connection:
        try:
            return await self.topology.connection_for(shard)
        except Unavailable as error:
            self._reporter.warn("redis_error", error=str(error))
            raise

    async def _moves(self, server: Connection, shards: dict[Shard, bool]) -> dict[Shard, AskError]:
        """Finds which of these shards a server is moving or has moved, by asking for a key that it lacks."""
        moves = {}
        for shard, importing in shards.items() if self.topology.is_cluster else ():
            try:
                await server.call("EXISTS", f"{shard.prefix}no-such-key", asking=importing)
            except AskError as move:
                moves[shard] = move
            except ResponseError as error:
                raise _unavailable(error) from error
        return moves

    async def _call_traced(self, shard: Shard, *command: Argument) -> _Answered:
        """Like `call`, but also returns the connection that answered."""
        self._outages.require_up(shard)
        connection = await self._connection_for(shard)
        try:
            return connection, await connection.call(*command)
        except (ResponseError, Unavailable) as error:
            return await self._call_again(shard, command, connection, error)

    async def _call_again(
        self, shard: Shard, command: Sequence[Argument], connection: Connection, error: Exception
    ) -> _Answered:
        """Follows a Cluster's redirections and failovers. Any other error is raised."""
        give_up_s = monotonic() + _PATIENCE_S
        while self.topology.is_cluster and monotonic() <= give_up_s:
            asking = isinstance(error, AskError) and not isinstance(error, MovedError)
            if isinstance(error, MovedError):
                await self.topology.note_moved(shard, (error.host, error.port))
            if isinstance(error, AskError):
                connection = self.topology.connection_to((error.host, error.port))
            elif isinstance(error, TryAgainError | ClusterDownError):
                await asyncio.sleep(_TRY_AGAIN_S)
                connection = await self.topology.connection_for(shard)
            elif isinstance(error, Unavailable):
                await self.topology.survey()
                if connection is (connection := await self.topology.connection_for(shard)):
                    break
            else:
                break
            try:
                return connection, await connection.call(*command, asking=asking)
            except (ResponseError, Unavailable) as again:
                error = again
        if isinstance(error, NoScriptError):
            raise error
        if not isinstance(error, Unsafe):  # `Unsafe` has been logged already, as redis_unsafe
            self.report(shard, str(error))
        if self.topology.is_cluster and isinstance(error, Unavailable | ClusterDownError):
            self._outages.begin(shard, str(error))
        if isinstance(error, Unavailable):
            raise error
        raise _unavailable(error) from error


def _unavailable(error: Exception) -> Unavailable:
    if type(error) is ResponseError and not _SERVERS_TROUBLE.search(str(error)):
        return Damaged(str(error))
    return Unavailable(str(error))  # Redis is full, busy or failing to save; the command isn't at fault


async def _call_at(server: Connection, *command: Argument) -> _Answered:
    try:
        return server, await server.call(*command)
    except ResponseError as error:
        raise _unavailable(error) from error


async def _pages(
    scan: Callable[..., Awaitable[_Answered]], pattern: str, size: int
) -> AsyncIterator[list[bytes]]:
    """Follows a cursor to its end. Starts over after a reconnection: a cursor fits only one server."""
    cursor, began_on = b"0", None
    while True:
        server, (following, page) = await scan(cursor, "MATCH", pattern, "COUNT", size)
        if cursor != b"0" and server.dropped is not began_on:
            cursor = b"0"
            continue
        cursor, began_on = following, server.dropped
        yield page
        if cursor == b"0":
            return
