"""One real Redis that stands in for a Cluster, any of whose shards a test can take down."""

import asyncio
from contextlib import contextmanager

import httpx
import pytest

from events.redis.connection import Unavailable
from events.redis.keys import SHARDS
from services.api import app
from services.features.accounts import players
from services.features.accounts.credentials import Client
from services.features.registry import PROJECTIONS
from services.platform.context import Context
from services.platform.settings import Settings
from tests.client import OPERATOR_TOKEN
from tests.services.cluster import GRANT, Cluster, Unreliable
from tests.shards import key_for


class Sharded(Unreliable):
    down = frozenset()

    def groups(self, shards):
        return [[shard] for shard in shards]

    def _require(self, shard):
        if shard in self.down:
            raise Unavailable("this shard is down")

    async def call(self, shard, *command):
        self._require(shard)
        return await super().call(shard, *command)

    async def info(self, shard, *sections):
        """A report is shared by all the shards of its server, and here that server is up."""
        return await super().info(next((one for one in SHARDS if one not in self.down), shard), *sections)

    def scan_key(self, shard, *rest):
        self._require(shard)
        return super().scan_key(shard, *rest)

    async def run_each(self, script, runs):
        calls = (self.run(run.shard, script, run.keys, run.args) for run in runs)
        return await asyncio.gather(*calls, return_exceptions=True)


class ShardedCluster(Cluster):
    def __init__(self, redis_url):
        self._down = set()
        super().__init__(redis_url)

    def node(self, *, serves_players=True):
        url = self._settings.redis_url
        database = Sharded.at(url)
        database.down = self._down
        settings = Settings(redis_url=url, starting_balance=GRANT, operator_token=OPERATOR_TOKEN)
        self._contexts.append(Context(settings, database, PROJECTIONS, serves_players=serves_players))
        self._contexts[-1].is_migrated.set()
        return self._contexts[-1]

    async def register(self, name):
        """Returns a login whose wallet is in `home(name)`."""
        return await players.sign_up(self.context, Client("here", "", None), name, None, key_for(name))

    async def player(self, name):
        return (await self.register(name)).wallet

    @contextmanager
    def without(self, *shards):
        """Takes these down. Use new nodes within the block, since a node trusts a shard's clock for 1 s."""
        self._down.update(shards)
        try:
            yield
        finally:
            self._down.clear()

    def with_only(self, *shards):
        return self.without(*set(SHARDS) - set(shards))

    def http(self, token=None, node=None):
        transport = httpx.ASGITransport(app.create(node or self.node()))
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.AsyncClient(transport=transport, base_url="http://here", headers=headers)


@pytest.fixture
async def cluster(redis_url):
    cluster = ShardedCluster(redis_url)
    await cluster.migrate()
    yield cluster
    await cluster.close()
