"""Which server holds which shard: the one server, or the primaries of a Redis Cluster."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from time import monotonic
from typing import TypeVar

from redis.asyncio.connection import AbstractConnection
from redis.crc import key_slot
from redis.exceptions import ClusterCrossSlotError, ResponseError

from events.redis.confirming import Confirmer
from events.redis.connection import Connect, Connection, Gate, RoleCheck, Unavailable
from events.redis.durability import Confirmation, Durability
from events.redis.inspection import Address, Endpoint, Replica, replicas_in
from events.redis.keys import SHARDS, Shard
from events.redis.reporting import Reporter
from events.redis.stale_replicas import StaleReplicas

ConnectTo = Callable[[Address], AbstractConnection]
Answer = TypeVar("Answer")

_NO_WAIT = Confirmation()
_SURVEY_EVERY_S = 0.2  # the least time between two surveys of the Cluster
_SURVEY_TIMEOUT_S = 0.5  # for each server; short, since a hung server is the usual reason for a survey
_WATCH_TIMEOUT_S = 2.0  # long, so that a frozen replica answers a pending request as soon as it wakes


class Topology:
    """A map from shards to connections. Without `connect_to`, there is one server."""

    def __init__(
        self,
        connect: Connect,
        seed: Address | None,
        connect_to: ConnectTo | None,
        durability: Durability | None,
        any_role: bool,
        reporter: Reporter,
    ) -> None:
        self.is_cluster: bool | None = None if connect_to else False
        """Whether a command may use the keys of only one shard. None until a server has said."""
        self.connections: dict[Shard, Connection] = {}
        self._connect, self._connect_to = connect, connect_to
        self._durability, self._any_role, self._reporter = durability, any_role, reporter
        self._failure = ""
        self._known: list[Address | None] = [seed]
        self._by_address: dict[Address | None, Connection] = {}
        self._confirmers: dict[Address | None, Confirmer] = {}
        self._primaries: dict[Shard, Address | None] = {}
        self._has_a_map = True
        """False for a single server, and for a Cluster that won't list its servers."""
        self._survey: asyncio.Task[None] | None = None
        self._next_survey_s = 0.0
        if self.is_cluster is False:
            self._use_one_address()

    @property
    def lists_its_members(self) -> bool:
        return bool(self.is_cluster) and self._has_a_map

    async def connection_for(self, shard: Shard) -> Connection:
        if shard not in self.connections:
            await self.survey()
        if shard not in self.connections:
            raise Unavailable(self._failure if self.is_cluster is None else "no server has this shard")
        return self.connections[shard]

    def connection_to(self, address: Address | None) -> Connection:
        if address not in self._by_address:
            self._by_address[address] = Connection(self._connector(address), self._gate(address))
        return self._by_address[address]

    def name_of(self, shard: Shard) -> str:
        """The address of the shard's server, for the operator."""
        return self._endpoint(self._primaries.get(shard)).name

    def is_durable_at_once(self, shard: Shard) -> bool:
        """Whether a write to the shard is safe as soon as Redis has made it, with nothing to wait for."""
        if confirmer := self._confirmers.get(self._primaries.get(shard)):
            return confirmer.plan is not None and confirmer.plan.confirmation == _NO_WAIT
        return self._durability is None

    def replicas_left_out(self) -> int:
        """How many of a Cluster's replicas this process has stopped waiting for."""
        plans = (
            self._confirmers[address].plan for address in self._confirmers.keys() & self._primaries.values()
        )
        return sum(len(plan.left_out) for plan in plans if plan)

    async def dedicated_connection(self, shard: Shard) -> AbstractConnection:
        """A new, unshared connection to the shard's primary."""
        await self.connection_for(shard)
        return self._connector(self._primaries[shard])()

    async def survey(self) -> None:
        """Asks again where the shards are. Callers at the same time share one answer."""
        if self._has_a_map:
            if self._survey is None or self._survey.done():
                self._survey = asyncio.create_task(self._ask_any_server())
            await asyncio.shield(self._survey)

    async def unless_replaced(self, shard: Shard, question: Awaitable[Answer]) -> Answer:
        """Waits for the shard's primary to answer. Raises `Unavailable` if another server takes over first.

        A primary that is cut off says nothing. Waiting for it to time out would keep this process from its
        successor for seconds, while other nodes' heartbeats had already restarted the players' clocks.
        """
        primary, answer = self.connections[shard], asyncio.ensure_future(question)
        try:
            while self.connections[shard] is primary:
                await asyncio.wait([answer], timeout=_SURVEY_EVERY_S)
                if answer.done():
                    return answer.result()
                await self.survey()
            raise Unavailable("another server has taken the shard over")
        finally:
            answer.cancel()

    async def note_moved(self, shard: Shard, address: Address) -> None:
        """Handles a MOVED reply: surveys again, or uses its address if the Cluster won't list its servers."""
        await self.survey()
        if not self._has_a_map:
            self._assign({shard: address})

    async def close(self) -> None:
        if self._survey:
            await asyncio.wait([self._survey])
        await asyncio.gather(*(connection.close() for connection in self._by_address.values()))
        await asyncio.gather(*(confirmer.stale.close() for confirmer in self._confirmers.values()))

    def _gate(self, address: Address | None) -> Gate:
        if self._durability is None:
            return RoleCheck(any_role=self._any_role)
        stale = StaleReplicas(partial(self._brief_connection, timeout_s=_WATCH_TIMEOUT_S), self._reporter)
        self._confirmers[address] = Confirmer(
            self._durability, self._endpoint(address), stale, self._reporter
        )
        return self._confirmers[address]

    def _endpoint(self, address: Address | None) -> Endpoint:
        return Endpoint.of(self._connector(address)())

    def _brief_connection(self, address: Address | None, timeout_s: float | None) -> Connection:
        """A connection for a question or two, to a server of any role."""
        return Connection(self._connector(address), RoleCheck(any_role=True), timeout_s)

    def _use_one_address(self) -> None:
        self._has_a_map = False
        self._assign(dict.fromkeys(SHARDS))

    def _connector(self, address: Address | None) -> Connect:
        return partial(self._connect_to, address) if address and self._connect_to else self._connect

    def _assign(self, primaries: dict[Shard, Address | None]) -> None:
        self._primaries |= primaries
        self.connections |= {shard: self.connection_to(address) for shard, address in primaries.items()}

    async def _ask_any_server(self) -> None:
        await asyncio.sleep(self._next_survey_s - monotonic())
        for address in list(self._known):
            self._known.append(self._known.pop(0))  # the next survey asks another server first
            try:
                await self._ask(address)
                break
            except Unavailable as error:
                self._failure = str(error)
        self._next_survey_s = monotonic() + _SURVEY_EVERY_S

    async def _ask(self, address: Address | None) -> None:
        connection = self._brief_connection(address, _SURVEY_TIMEOUT_S if self.is_cluster else None)
        try:
            ranges, nodes = await asyncio.gather(
                connection.call("CLUSTER", "SLOTS"),
                connection.call("CLUSTER", "NODES"),
                return_exceptions=True,
            )
            if isinstance(ranges, BaseException):
                raise ranges
        except ResponseError as error:
            if self.is_cluster or str(error).startswith("BUSY"):
                raise Unavailable(str(error)) from error
            self.is_cluster = await _keeps_shards_apart(connection)
            self._use_one_address()
            return
        finally:
            await connection.close()
        self.is_cluster = True
        for first, last, *servers in ranges:
            primary, *replicas = (_address(host, port, address) for host, port, *_ in servers)
            self._known += [server for server in (primary, *replicas) if server not in self._known]
            self._assign(
                {shard: primary for shard in SHARDS if first <= key_slot(shard.prefix.encode()) <= last}
            )
            if isinstance(nodes, bytes):
                self._suspect_failed_replicas(primary, replicas_in(nodes, servers[0][2].decode()))
        for former in self._confirmers.keys() - self._primaries.values():
            self._confirmers[former].stale.clear_suspicion()

    def _suspect_failed_replicas(self, primary: Address | None, replicas: Sequence[Replica]) -> None:
        """Bars the failed replicas of a primary that we can't inspect: they may have missed writes."""
        if (confirmer := self._confirmers.get(primary)) and confirmer.plan is None:
            for replica in replicas:
                if replica.has_failed:
                    confirmer.stale.suspect(replica)


def _address(host: bytes | None, port: int, asked: Address | None) -> Address | None:
    """A server reports no host for itself until it has met another. Then the host that we `asked` is used."""
    return (host.decode(), port) if host else asked and (asked[0], port)


async def _keeps_shards_apart(connection: Connection) -> bool:
    """Whether a server with no CLUSTER command refuses cross-shard commands, as a proxied Cluster does."""
    try:
        await connection.call("EVAL", "return 0", 2, SHARDS[0].fence, SHARDS[1].fence)
    except ResponseError as error:
        if str(error).startswith("BUSY"):
            raise Unavailable(str(error)) from error
        return isinstance(error, ClusterCrossSlotError)
    return False
