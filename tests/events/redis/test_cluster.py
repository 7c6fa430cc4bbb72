"""The log on a real Redis Cluster, and with replicas that must confirm."""

import asyncio
import json
from contextlib import contextmanager, suppress

import pytest

from events.redis import confirming, connection, database
from events.redis.connection import Unavailable
from events.redis.database import Damaged, Database
from events.redis.durability import Durability
from events.redis.keys import SHARDS, Stream
from events.store import pubsub
from events.store.pubsub import PublishedCommit, PubSub
from events.store.writer import Append, Derived, Repeat
from services.audit.verify import verify
from tests.client import Client, RetryingClient, refused
from tests.end_to_end.play import build, dealt
from tests.events.logs import Log, inbox, once_available, running
from tests.faults import cluster as clusters
from tests.faults.audit import exported
from tests.processes import DEFAULT_DURABILITY, Api, Redis, Worker, croupier, eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with clusters.running(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.heal()
    return shared_cluster


@pytest.fixture(params=[None, Durability()], ids=["unconfirmed", "confirmed"])
async def log(cluster, request):
    log = Log(Database.at(cluster.url, request.param), f"thing:{request.node.name}")
    yield log
    await log.database.close()


async def announced(hear):
    while (message := await hear()) is None:
        pass
    return PublishedCommit.read(message).commit


async def test_appends_reads_and_the_feed_follow_a_shard_that_moves(cluster, log):
    async with running(PubSub(log.database)) as feed:
        hear = inbox(feed, log.stream.key)
        assert await hear() is None
        commits = [await log.add()]
        assert await announced(hear) == commits[0]
        with cluster.moving(log.shard) as move:
            commits.append(await log.add())
            assert await announced(hear) == commits[1]
            move(log.stream.key)
            assert await log.commits() == commits  # ASK
            with pytest.raises(Unavailable, match="rehashing"):  # TRYAGAIN: its other keys are left behind
                await log.add()
            move(log.stream.idempotency_keys)
            commits.append(await log.add())
        while await hear() is not None:
            pass
        commits.append(await log.add())  # MOVED
        assert await announced(hear) == commits[-1]
        assert await log.commits() == commits


@pytest.mark.parametrize("order", [1, -1], ids=["the stream first", "the stream last"])
async def test_at_no_point_in_a_move_is_an_append_lost_or_doubled(cluster, log, order, monkeypatch):
    keys = [log.stream.key, log.stream.idempotency_keys, log.shard.due("chores")][::order]
    acknowledged = []

    async def offer(commit, name):
        with suppress(Unavailable):
            return await log.offer(commit, Derived({"chores": commit[-1].public.seq}), [name], name)

    async def append_with_repeats():
        commit, name = await log.draft(), f"command {len(acknowledged)}"
        if await offer(commit, name) is Append.DONE:
            assert await offer(commit, name) in (Append.DONE, None)  # as when the reply is lost
            log.head = commit[-1].public.head
            acknowledged.append(commit)
        assert await offer(await log.draft(), "command 0") in (Repeat(1), None)
        assert await once_available(log.commits) == acknowledged

    await append_with_repeats()
    monkeypatch.setattr(database, "_PATIENCE_S", 0.05)
    with cluster.moving(log.shard) as move:
        await append_with_repeats()
        for key in keys:
            move(key)
            await append_with_repeats()
    monkeypatch.undo()
    await append_with_repeats()
    assert len(acknowledged) >= 2
    assert await log.due_at("chores") == log.head.seq


def test_while_its_shard_moves_a_table_plays_on_and_nobody_is_timed_out(cluster):
    with Api(cluster.url) as api:
        anyone = RetryingClient(api.url)
        table, lead, _ = dealt(anyone.register(), anyone.register(), turn_ms=4000)
        with cluster.moving(Stream.named(f"table:{table}").shard):
            deadline = anyone.view(table)["deadline"]
            eventually(lambda: anyone.view(table)["now"] > deadline, "the turn's time to pass")
            build(lead, table)
            assert anyone.records(table, "clock_extended")
            assert not anyone.records(table, "turn_timed_out")
        assert verify(*exported(anyone, table)).ok


@pytest.mark.parametrize("log", [Durability(replicas=1)], indirect=True)
async def test_a_replica_takes_over_with_all_that_was_confirmed_and_then_needs_the_replica_that_is_asked_for(
    cluster, log
):
    async with running(PubSub(log.database)) as feed:
        hear = inbox(feed, log.stream.key)
        assert await hear() is None
        first = await log.add()
        assert await announced(hear) == first
        await asyncio.to_thread(cluster.fail_over, log.shard)
        with pytest.raises(Unavailable):
            await log.commits()
        lenient = Log(Database.at(cluster.primary_of(log.shard).url), log.stream.name)
        assert await once_available(lenient.commits) == [first]
        await lenient.database.close()
        await asyncio.to_thread(cluster.heal)
        later = [await once_available(log.add)]
        while (message := await hear()) is None:  # it has subscribed afresh, and may have missed that one
            later.append(await once_available(log.add))
        assert PublishedCommit.read(message).commit in later
        assert await once_available(log.commits) == [first, *later]


@pytest.mark.parametrize("log", [None], indirect=True)
@contextmanager
def silent_primary(cluster, shard):
    """Freezes the shard's primary. Gives a function that makes its replica take over."""
    primary, replica = cluster.primary_of(shard), cluster.replica_of(shard)

    async def take_over():
        await asyncio.sleep(1.5)  # by then the process is waiting for the primary's answer
        replica.call("CLUSTER", "FAILOVER", "TAKEOVER")

    primary.freeze()
    try:
        yield take_over
    finally:
        primary.thaw()


async def test_an_outage_ends_with_the_failover_though_the_old_primary_never_answers(cluster, monkeypatch):
    log = Log(Database.at(cluster.url), "thing:silent")
    await once_available(log.commits)
    with silent_primary(cluster, log.shard) as take_over:
        monkeypatch.setattr(connection, "TIMEOUT_S", 0.1)
        with pytest.raises(Unavailable):
            await log.commits()
        monkeypatch.setattr(connection, "TIMEOUT_S", 3600)
        await take_over()
        assert await once_available(log.commits) == []
    await log.database.close()


async def test_a_feed_moves_to_the_new_primary_though_the_old_one_never_answers(cluster, monkeypatch):
    log = Log(Database.at(cluster.url), "thing:silent")
    await once_available(log.commits)
    monkeypatch.setattr(pubsub, "TIMEOUT_S", 3600)
    with silent_primary(cluster, log.shard) as take_over:
        async with running(PubSub(log.database)) as feed:
            hear = inbox(feed, log.stream.key)
            await take_over()
            assert await hear() is None
    await log.database.close()


async def test_a_scan_misses_no_key_that_moves_to_a_server_which_it_has_passed(cluster, log):
    first = SHARDS[0]
    *_, last = (shard for shard in SHARDS if cluster.primary_of(shard) is not cluster.primary_of(first))
    keys = [f"{shard.prefix}scanned" for shard in (first, last)]
    for shard, key in zip((first, last), keys, strict=True):
        await log.database.call(shard, "SET", key, "")
    with cluster.moving(last) as move:
        scan = log.database.scan("*scanned")
        assert await anext(scan) == keys[0]
        move(keys[1])
        assert keys[1] in [key async for key in scan]


@pytest.mark.parametrize("log", [None], indirect=True)
async def test_a_scan_of_a_hash_misses_no_field_if_the_hash_moves_meanwhile(cluster, log):
    key, fields = f"{log.shard.prefix}hash", {b"%d" % number for number in range(2000)}
    await log.call("HSET", key, *(part for field in fields for part in (field, "")))
    with cluster.moving(log.shard) as move:
        pages = log.database.scan_key(log.shard, "HSCAN", key)
        found = set(await anext(pages))
        move(key)
        assert found | {field async for page in pages for field in page} == fields


def test_ledger_and_rebuild_find_a_wallet_that_has_gone_ahead_to_a_server_with_no_shard(tmp_path):
    with clusters.Member(tmp_path / "source") as source, clusters.Member(tmp_path / "target") as target:
        source.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        source.call("CLUSTER", "MEET", "127.0.0.1", target.port, target.bus_port)
        for member, other in ((source, target), (target, source)):
            eventually(lambda m=member: "cluster_state:ok" in m.call("CLUSTER", "INFO"))
            eventually(lambda m=member, o=other: o.id in m.call("CLUSTER", "NODES"))
        with Api(source.url) as api:
            wallet = Stream.named(f"wallet:{Client(api.url).register().id}")
        slot = clusters.slot_of(wallet.shard)
        target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
        source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
        source.call("MIGRATE", "127.0.0.1", target.port, wallet.key, 0, 5000)
        assert json.loads(croupier("ledger", "--json", "--redis-url", source.url).stdout)["grants"] == 10_000
        assert croupier("rebuild", "--redis-url", source.url).stdout.startswith("Streams: 1. Failed: 0.")


def test_ledger_and_rebuild_reach_every_primary(cluster):
    for member in cluster.members:
        if member.is_primary:
            member.call("FLUSHALL")
    with Api(cluster.url) as api:
        anyone = RetryingClient(api.url)
        players = [anyone.register(f"Player {number}") for number in range(12)]
        table, *_ = dealt(*players[:2])
        for shard in SHARDS:
            primary = cluster.primary_of(shard)
            for key in primary.call("KEYS", shard.index("*")):
                primary.call("DEL", key)
        assert anyone.items("/v1/tables") == []
        assert croupier("rebuild", "--redis-url", cluster.url).returncode == 0
        assert [listed["id"] for listed in anyone.items("/v1/tables")] == [table]
    ledger = croupier("ledger", "--json", "--redis-url", cluster.url)
    assert ledger.returncode == 0
    assert json.loads(ledger.stdout)["grants"] == 12 * 10_000


@pytest.fixture
def pair(tmp_path):
    """A plain Redis and its replica."""
    with (
        Redis(tmp_path / "primary", "--repl-diskless-sync-delay", 0, durable=False) as primary,
        Redis(tmp_path / "replica", "--replicaof", "127.0.0.1", primary.port, durable=False) as replica,
        primary.client() as client,
    ):
        eventually(lambda: client.set("probe", "") and client.wait(1, 100), "the replica to follow")
        yield primary, replica


async def test_what_a_replica_lacks_is_neither_acknowledged_nor_read(pair, monkeypatch):
    monkeypatch.setattr(confirming, "_REPLICAS_TIMEOUT_MS", 200)
    primary, replica = pair
    writer, reader = (Log(Database.at(primary.url, Durability()), "thing:one") for _ in range(2))
    assert await once_available(reader.commits) == []
    commit = await once_available(writer.draft)
    replica.freeze()
    for attempt in (lambda: writer.offer(commit), reader.commits):
        with pytest.raises(Unavailable, match="0 of 1 replicas"):
            await attempt()
    replica.thaw()
    assert await once_available(lambda: writer.offer(commit)) is Append.DONE
    assert await once_available(reader.commits) == [commit]
    for log in (writer, reader):
        await log.database.close()


def test_without_its_replica_a_service_pushes_nothing_answers_503_and_times_nobody_out(pair):
    primary, replica = pair
    env = DEFAULT_DURABILITY
    with Worker(primary.url, env) as worker, Api(primary.url, env) as api, Api(primary.url, env) as other:
        worker.wait_for_output("worker_started")
        anyone = Client(api.url)
        table, first, second = dealt(anyone.register(), anyone.register(), turn_ms=3000)
        with anyone.via(other.url).live(table) as socket, primary.client() as client:
            replica.freeze()
            while client.time()[0] * 1000 < socket.view["deadline"]:
                with refused(503, "unavailable"):
                    second.send(table, "ready", id="once")
            with suppress(TimeoutError):
                while True:
                    assert json.loads(socket.connection.recv(0))["type"] == "heartbeat"
            replica.thaw()
            api.wait_until(api.is_ready)
            second.send(table, "ready", id="once")
            socket.reach(first.send(table, "ready")["seq"])
        assert anyone.records(table, "clock_extended")
        assert not anyone.records(table, "turn_timed_out")


async def test_a_wrong_type_or_a_failing_script_is_damage_and_a_full_server_is_not(tmp_path):
    with Redis(tmp_path, durable=False) as server:
        log = Log(Database.at(server.url), "thing:one")
        await log.call("SET", log.stream.key, "no stream")
        for attempt in (log.commits, log.add, lambda: log.call("EVAL", "return nothing.there", 0)):
            with pytest.raises(Damaged):
                await attempt()
        await log.call("DEL", log.stream.key)
        for setting, value in (("min-replicas-to-write", 1), ("maxmemory", 1)):
            await log.call("CONFIG", "SET", setting, value)
            with pytest.raises(Unavailable) as caught:
                await log.add()
            assert caught.type is Unavailable
            await log.call("CONFIG", "SET", setting, 0)
        await log.database.close()
