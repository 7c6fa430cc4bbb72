"""When a node tells the proxy that it takes a table. tests/deploy shows what nginx does with the answer."""

from contextlib import ExitStack
from time import monotonic

import httpx
import pytest
from prometheus_client import REGISTRY

from events.redis.keys import SHARDS
from events.store import shard_clock
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.api import app
from services.api.affinity import ARRIVALS, FAILED_FOR_S, MOST_FOLLOWERS, Affinity
from services.features.tables.live import table_watch
from services.platform.commit.tables import TABLES

pytestmark = pytest.mark.anyio


@pytest.fixture
async def node(cluster, monkeypatch):
    """It has read Redis's clock, and that reading stays fresh however slow the test is."""
    monkeypatch.setattr(shard_clock, "_FRESH_MS", 10**9)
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
    assert REGISTRY.get_sample_value("croupier_tables_declined_total", {"reason": "stopping"})


async def test_a_node_with_no_fresh_reading_of_the_clock_takes_no_table(cluster, node, monkeypatch):
    assert Affinity(cluster.node()).why_not("5f2c", 0) == "no_redis"
    monkeypatch.setattr(shard_clock, "_FRESH_MS", -1)
    await node.clock.read_each(SHARDS)
    assert Affinity(node).why_not("5f2c", 0) == "no_redis"


@pytest.mark.parametrize("code", ["unknown_version", "archive_unavailable"])
async def test_a_node_that_has_failed_at_a_table_declines_that_one_for_a_while(cluster, node, folder, code):
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)
    await cluster.play_games(1, table, people)
    await writer.attach(node.database, ObjectStore(folder.url))
    await cluster.archive()
    if code == "unknown_version":
        await cluster.forge(TABLES.stream(table), "from_the_future", {})
    before_s, affinity = monotonic(), node.shared(Affinity)
    assert (await get(node, "/v1/tables/5f2c")).status_code == 404
    with folder.cut_off():
        assert (await get(node, f"/v1/tables/{table}/export")).json()["code"] == code
    assert affinity.why_not(table, before_s + FAILED_FOR_S - 1) == "failed"
    assert (
        affinity.why_not("5f2c", before_s) is affinity.why_not(table, monotonic() + FAILED_FOR_S + 1) is None
    )


async def test_a_node_declines_a_table_for_as_long_as_it_has_a_crowd_there(cluster, node):
    table, _ = await cluster.seated("Ann")
    latest, affinity = await node.tables.read(table), Affinity(node)
    with ExitStack() as crowd:
        for _ in range(MOST_FOLLOWERS):
            assert not affinity.why_not(table, 0)
            crowd.enter_context(table_watch.follow(node, latest, lambda: None))
        assert (affinity.why_not(table, 60), affinity.why_not("5f2c", 60)) == ("crowded", None)
    assert not affinity.why_not(table, 60)


async def test_a_node_takes_only_the_first_of_a_crowd_that_arrives_at_once(node):
    affinity = Affinity(node)
    assert sum(not affinity.why_not("5f2c", 0) for _ in range(5000)) == ARRIVALS.burst
    assert (affinity.why_not("81d0", 0), affinity.why_not("5f2c", 1)) == (None, None)
