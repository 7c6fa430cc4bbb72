"""A process's pub/sub subscriptions. A message is only a hint that something has changed, and may be lost."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import structlog
from msgspec import Struct
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import NoPermissionError, RedisError

from events.log.record import GENESIS, Commit, decode_commit
from events.redis import handshake
from events.redis.connection import TIMEOUT_S, Unavailable, pack
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard
from events.redis.reporting import Reporter
from events.redis.topology import Topology
from events.store import channels
from events.store.writer import ORIGIN_LENGTH

Listener = Callable[[bytes | None], None]
"""A callback for each message. It gets None on each (re)subscription, as some may have been missed."""

_PING_EVERY_S = 5.0
_RETRY_S = 0.1
_RETRY_DENIED_S = 5.0

log = structlog.get_logger()


class PublishedCommit(Struct, frozen=True):
    """What an append publishes: its commit, and the hash of the record before that."""

    previous: str
    commit: Commit

    @classmethod
    def read(cls, message: bytes) -> "PublishedCommit":
        records_start = ORIGIN_LENGTH + len(GENESIS.hash)
        return cls(message[ORIGIN_LENGTH:records_start].decode(), decode_commit(message[records_start:]))


class PubSub:
    """Keeps each channel that has a listener subscribed, through failovers and moves of shards."""

    def __init__(self, database: Database) -> None:
        self._topology = database.topology
        self._listeners: dict[bytes, list[Listener]] = {}
        self._links: list[_PubSubConnection] = []
        self._reporter = Reporter()

    def listen(self, channel: str, listener: Listener) -> None:
        self._listeners.setdefault(channel.encode(), []).append(listener)
        for link in self._links:
            link.request("SSUBSCRIBE", channel.encode())

    def ignore(self, channel: str, listener: Listener | None = None) -> None:
        """Removes one of a channel's listeners, or by default all."""
        others = [one for one in self._listeners.pop(channel.encode()) if listener and one != listener]
        if others:
            self._listeners[channel.encode()] = others
            return
        for link in self._links:
            link.request("SUNSUBSCRIBE", channel.encode())

    def is_listening(self, shard: Shard) -> bool:
        """Whether messages from a shard can arrive just now. If not, their listeners should poll."""
        return any(link.serves(shard) for link in self._links)

    async def run(self) -> None:
        while self._topology.is_cluster is None:
            try:
                await self._topology.connection_for(SHARDS[0])
            except Unavailable as error:
                self._warn(error)
        # In a Cluster each shard has a connection of its own, which can follow it from server to server.
        scopes = [(s, s.prefix.encode()) for s in SHARDS] if self._topology.is_cluster else [(SHARDS[0], b"")]
        self._links = [_PubSubConnection(self._topology, *scope, self._listeners) for scope in scopes]
        async with asyncio.TaskGroup() as tasks:
            for link in self._links:
                tasks.create_task(self._keep_connected(link))

    async def _keep_connected(self, link: "_PubSubConnection") -> None:
        while True:
            try:
                await link.run()
            except* (RedisError, OSError, Unavailable) as failures:
                error = failures.exceptions[0]
                self._warn(error)
                await asyncio.sleep(_RETRY_DENIED_S if isinstance(error, NoPermissionError) else _RETRY_S)
                await self._topology.survey()

    def _warn(self, error: Exception) -> None:
        cause = handshake.explain(error)
        if isinstance(error, NoPermissionError):
            self._reporter.warn("redis_channels_denied", advice=channels.ADVICE, error=cause)
        else:
            self._reporter.warn("feed_disconnected", error=cause)


class _PubSubConnection:
    """One connection, for the channels that start with `prefix`."""

    def __init__(
        self, topology: Topology, shard: Shard, prefix: bytes, listeners: dict[bytes, list[Listener]]
    ) -> None:
        self._topology = topology
        self._shard = shard
        self._prefix = prefix
        self._listeners = listeners
        self._unsent: asyncio.Queue[tuple[str, bytes]] | None = None
        self._leaving = 0
        self._heard = False

    def serves(self, shard: Shard) -> bool:
        return self._unsent is not None and shard.prefix.encode().startswith(self._prefix)

    def request(self, command: str, channel: bytes) -> None:
        if self._unsent is not None and channel.startswith(self._prefix):
            self._leaving += command == "SUNSUBSCRIBE"
            self._unsent.put_nowait((command, channel))

    async def run(self) -> None:
        """Connects, and serves until that connection fails."""
        connection = await self._topology.dedicated_connection(self._shard)
        try:
            await self._serve(connection)
        finally:
            self._unsent, self._leaving = None, 0
            with suppress(RedisError, OSError):
                await connection.disconnect(nowait=True)

    async def _serve(self, connection: AbstractConnection) -> None:
        dropped = self._topology.connections[self._shard].dropped
        async with asyncio.timeout(TIMEOUT_S):
            await self._topology.unless_replaced(self._shard, handshake.greet(connection))
        unsent = self._unsent = asyncio.Queue[tuple[str, bytes]]()
        for channel in self._listeners:
            self.request("SSUBSCRIBE", channel)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._write(connection, unsent))
            tasks.create_task(self._read(connection))
            tasks.create_task(self._keep_alive())
            # A subscribed connection can't check that its server is still the primary. The shared one can.
            await dropped.wait()
            raise ConnectionError("the address may lead to another server now")

    async def _write(self, connection: AbstractConnection, unsent: asyncio.Queue[tuple[str, bytes]]) -> None:
        while True:
            command = await unsent.get()
            if not connection.is_connected:  # redis-py would reconnect without our subscriptions
                raise ConnectionError("the feed's connection is closed")
            await connection.send_packed_command(pack(command), check_health=False)

    async def _read(self, connection: AbstractConnection) -> None:
        while True:
            reply = await connection.read_response()
            self._heard = True
            match reply:
                case [b"smessage", channel, message]:
                    self._dispatch(channel, message)
                case [b"ssubscribe", channel, _]:
                    self._dispatch(channel, None)
                case [b"sunsubscribe", *_] if self._leaving:
                    self._leaving -= 1
                case [b"sunsubscribe", *_]:
                    raise ConnectionError("the shard has moved to another server")

    def _dispatch(self, channel: bytes, message: bytes | None) -> None:
        for listener in self._listeners.get(channel, ()):
            try:
                listener(message)
            except Exception:  # one listener's fault must not stop the rest
                log.exception("feed_listener_failed", channel=channel.decode())

    async def _keep_alive(self) -> None:
        """Pings the server, which is the only way to detect a connection that died silently."""
        while True:
            self._heard = False
            self.request("PING", self._prefix)
            await asyncio.sleep(_PING_EVERY_S)
            if not self._heard:
                raise TimeoutError
