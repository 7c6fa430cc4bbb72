"""Which server holds which shard: the one server, or the primaries of a Redis Cluster."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic

from redis.asyncio.connection import AbstractConnection
from redis.crc import key_slot
from redis.exceptions import ResponseError

from events.keys import SHARDS, Shard
from events.link import Connect, Link, Unavailable

Address = tuple[str, int]
ConnectTo = Callable[[Address], AbstractConnection]

_SURVEY_EVERY_S = 0.2  # at most, while something is wrong
_SURVEY_TIMEOUT_S = 0.5  # for each server asked, since one that hangs is the likeliest reason to ask


class Topology:
    """Without `connect_to`, as on a Unix socket, there is only the one server."""

    def __init__(
        self, connect: Connect, seed: Address | None, connect_to: ConnectTo | None, replicas: int
    ) -> None:
        self.is_cluster: bool | None = None if seed and connect_to else False
        """None until a server has said."""
        self.links: dict[Shard, Link] = {}
        self._connect, self._connect_to, self._replicas = connect, connect_to, replicas
        self._known: list[Address] = [seed] if seed else []
        self._by_address: dict[Address | None, Link] = {}
        self._primaries: dict[Shard, Address | None] = {}
        self._survey: asyncio.Task[None] | None = None
        self._next_survey_s = 0.0
        if self.is_cluster is False:
            self._assign(dict.fromkeys(SHARDS))

    async def link(self, shard: Shard) -> Link:
        if shard not in self.links:
            await self.survey()
        if shard not in self.links:
            raise Unavailable(
                "Redis can't be reached" if self.is_cluster is None else "no server has this shard"
            )
        return self.links[shard]

    def link_to(self, address: Address | None) -> Link:
        if address not in self._by_address:
            self._by_address[address] = Link(self._connector(address), self._replicas)
        return self._by_address[address]

    async def connection(self, shard: Shard) -> AbstractConnection:
        """A new one of the caller's own, to the shard's primary."""
        await self.link(shard)
        return self._connector(self._primaries[shard])()

    async def survey(self) -> None:
        """Asks again where the shards are. Callers at the same time share one answer."""
        if self.is_cluster is not False:
            if self._survey is None or self._survey.done():
                self._survey = asyncio.create_task(self._ask_around())
            await asyncio.shield(self._survey)

    async def close(self) -> None:
        if self._survey:
            await asyncio.wait([self._survey])
        await asyncio.gather(*(link.close() for link in self._by_address.values()))

    def _connector(self, address: Address | None) -> Connect:
        return partial(self._connect_to, address) if address and self._connect_to else self._connect

    def _assign(self, primaries: dict[Shard, Address | None]) -> None:
        self._primaries |= primaries
        self.links |= {shard: self.link_to(address) for shard, address in primaries.items()}

    async def _ask_around(self) -> None:
        await asyncio.sleep(self._next_survey_s - monotonic())
        for address in list(self._known):
            self._known.append(self._known.pop(0))  # the next survey gets another server's opinion
            with suppress(Unavailable):
                await self._ask(address)
                break
        self._next_survey_s = monotonic() + _SURVEY_EVERY_S

    async def _ask(self, address: Address) -> None:
        link = Link(self._connector(address), timeout_s=_SURVEY_TIMEOUT_S if self.is_cluster else None)
        try:
            ranges = await link.call("CLUSTER", "SLOTS")
        except ResponseError as error:
            if self.is_cluster or str(error).startswith("BUSY"):
                raise Unavailable(str(error)) from error
            self.is_cluster = False
            self._assign(dict.fromkeys(SHARDS))
            return
        finally:
            await link.close()
        self.is_cluster = True
        for first, last, *servers in ranges:
            primary, *replicas = (((host or b"").decode() or address[0], port) for host, port, *_ in servers)
            self._known += [server for server in (primary, *replicas) if server not in self._known]
            self._assign(
                {shard: primary for shard in SHARDS if first <= key_slot(shard.prefix.encode()) <= last}
            )
