"""When a node tells the proxy that it takes a table. tests/deploy shows what nginx does with the answer."""

from contextlib import ExitStack
from time import monotonic

import httpx
import pytest

from events.redis.keys import SHARDS
from events.store import shard_clock
from services.api import app
from services.api.affinity import ARRIVALS, MOST_FOLLOWERS, OUTDATED_FOR_S, Affinity
from services.features.tables.live import table_watch
from services.platform.commit.tables import TABLES
from services.platform.http import problems

pytestmark = pytest.mark.anyio


@pytest.fixture
async def node(cluster, monkeypatch):
    """It has read Redis's clock, and that reading stays fresh however slow the test is."""
    monkeypatch.setattr(shard_clock, "_FRESH_MS", 10**9)
    monkeypatch.setattr(problems, "last_refused_s", {})
    node = cluster.node()
    await node.clock.read_each(SHARDS)
    return node


async def get(node, path):
    transport = httpx.ASGITransport(app.create(node))
    async with httpx.AsyncClient(transport=transport, base_url="http://here") as http:
        return await http.get(path)


async def test_a_node_takes_tables_until_it_is_stopping(node):
    assert (await get(node, "/affinity?5f2c")).status_code == 204
    node.watches.close()
    assert (await get(node, "/affinity?5f2c")).status_code == 503
    assert problems.last_refused_s == {}


async def test_a_node_with_no_fresh_reading_of_the_clock_takes_no_table(cluster, node, monkeypatch):
    assert not Affinity(cluster.node()).takes("5f2c", 0)
    monkeypatch.setattr(shard_clock, "_FRESH_MS", -1)
    await node.clock.read_each(SHARDS)
    assert not Affinity(node).takes("5f2c", 0)


async def test_a_node_that_has_met_a_newer_version_takes_no_table_for_a_while(cluster, node):
    table, _ = await cluster.seated("Ann")
    await cluster.forge(TABLES.stream(table), "from_the_future", {})
    before_s = monotonic()
    assert (await get(node, f"/v1/tables/{table}")).json()["code"] == "unknown_version"
    assert not Affinity(node).takes(table, before_s + OUTDATED_FOR_S - 1)
    assert Affinity(node).takes(table, monotonic() + OUTDATED_FOR_S + 1)


async def test_a_node_declines_a_table_for_as_long_as_it_has_a_crowd_there(cluster, node):
    table, _ = await cluster.seated("Ann")
    latest, affinity = await node.tables.read(table), Affinity(node)
    with ExitStack() as crowd:
        for _ in range(MOST_FOLLOWERS):
            assert affinity.takes(table, 0)
            crowd.enter_context(table_watch.follow(node, latest, lambda: None))
        assert (affinity.takes(table, 60), affinity.takes("5f2c", 60)) == (False, True)
    assert affinity.takes(table, 60)


async def test_a_node_takes_only_the_first_of_a_crowd_that_arrives_at_once(node):
    affinity = Affinity(node)
    assert sum(affinity.takes("5f2c", 0) for _ in range(5000)) == ARRIVALS.burst
    assert (affinity.takes("81d0", 0), affinity.takes("5f2c", 1)) == (True, True)
