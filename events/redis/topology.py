"""Which server holds which shard: the one server, or the primaries of a Redis Cluster."""

import asyncio
from collections.abc import Callable
from functools import partial
from time import monotonic

from redis.asyncio.connection import AbstractConnection
from redis.crc import key_slot
from redis.exceptions import ResponseError

from events.redis.connection import Connect, Connection, Unavailable
from events.redis.keys import SHARDS, Shard

Address = tuple[str, int]
ConnectTo = Callable[[Address], AbstractConnection]

_SURVEY_EVERY_S = 0.2  # at most, while something is wrong
_SURVEY_TIMEOUT_S = 0.5  # for each server asked, since one that hangs is the likeliest reason to ask


class Topology:
    """A map from shards to connections. Without `connect_to`, as on a Unix socket, there is one server."""

    def __init__(
        self,
        connect: Connect,
        seed: Address | None,
        connect_to: ConnectTo | None,
        replicas: int,
        any_role: bool,
    ) -> None:
        self.is_cluster: bool | None = None if seed and connect_to else False
        """None until a server has said."""
        self.connections: dict[Shard, Connection] = {}
        self._connect, self._connect_to, self._replicas = connect, connect_to, replicas
        self._any_role = any_role
        self._failure = ""
        self._known: list[Address] = [seed] if seed else []
        self._by_address: dict[Address | None, Connection] = {}
        self._primaries: dict[Shard, Address | None] = {}
        self._survey: asyncio.Task[None] | None = None
        self._next_survey_s = 0.0
        if self.is_cluster is False:
            self._assign(dict.fromkeys(SHARDS))

    async def connection_for(self, shard: Shard) -> Connection:
        if shard not in self.connections:
            await self.survey()
        if shard not in self.connections:
            raise Unavailable(self._failure if self.is_cluster is None else "no server has this shard")
        return self.connections[shard]

    def connection_to(self, address: Address | None) -> Connection:
        if address not in self._by_address:
            connect = self._connector(address)
            self._by_address[address] = Connection(connect, self._replicas, any_role=self._any_role)
        return self._by_address[address]

    async def dedicated_connection(self, shard: Shard) -> AbstractConnection:
        """A new, unshared connection to the shard's primary."""
        await self.connection_for(shard)
        return self._connector(self._primaries[shard])()

    async def survey(self) -> None:
        """Asks again where the shards are. Callers at the same time share one answer."""
        if self.is_cluster is not False:
            if self._survey is None or self._survey.done():
                self._survey = asyncio.create_task(self._ask_any_server())
            await asyncio.shield(self._survey)

    async def close(self) -> None:
        if self._survey:
            await asyncio.wait([self._survey])
        await asyncio.gather(*(connection.close() for connection in self._by_address.values()))

    def _connector(self, address: Address | None) -> Connect:
        return partial(self._connect_to, address) if address and self._connect_to else self._connect

    def _assign(self, primaries: dict[Shard, Address | None]) -> None:
        self._primaries |= primaries
        self.connections |= {shard: self.connection_to(address) for shard, address in primaries.items()}

    async def _ask_any_server(self) -> None:
        await asyncio.sleep(self._next_survey_s - monotonic())
        for address in list(self._known):
            self._known.append(self._known.pop(0))  # the next survey gets another server's opinion
            try:
                await self._ask(address)
                break
            except Unavailable as error:
                self._failure = str(error)
        self._next_survey_s = monotonic() + _SURVEY_EVERY_S

    async def _ask(self, address: Address) -> None:
        connection = Connection(
            self._connector(address), timeout_s=_SURVEY_TIMEOUT_S if self.is_cluster else None, any_role=True
        )
        try:
            ranges = await connection.call("CLUSTER", "SLOTS")
        except ResponseError as error:
            if self.is_cluster or str(error).startswith("BUSY"):
                raise Unavailable(str(error)) from error
            self.is_cluster = False
            self._assign(dict.fromkeys(SHARDS))
            return
        finally:
            await connection.close()
        self.is_cluster = True
        for first, last, *servers in ranges:
            primary, *replicas = (((host or b"").decode() or address[0], port) for host, port, *_ in servers)
            self._known += [server for server in (primary, *replicas) if server not in self._known]
            self._assign(
                {shard: primary for shard in SHARDS if first <= key_slot(shard.prefix.encode()) <= last}
            )
