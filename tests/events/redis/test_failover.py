"""A failover behind one address: it leads to the new primary, and the old one keeps its connections."""

import asyncio

import pytest

from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS
from events.store.pubsub import PublishedCommit, PubSub
from tests.client import Client
from tests.end_to_end.play import dealt
from tests.events.logs import PATIENCE_S, Log, inbox, running
from tests.processes import Api, Redis, Worker, croupier, eventually, free_port

pytestmark = pytest.mark.slow


class Endpoint:
    """A primary and its replica. Their one address is a link to a Unix socket."""

    def __init__(self, folder):
        self._link = folder / "address"
        self._link.symlink_to("old.sock")
        self.url = f"unix://{self._link}"
        self.old, self.new = (
            Redis(folder / name, "--unixsocket", folder / f"{name}.sock", durable=False)
            for name in ("old", "new")
        )

    def replicate(self):
        with self.old.client() as old, self.new.client() as new:
            old.config_set("repl-diskless-sync-delay", 0)
            new.replicaof("127.0.0.1", self.old.port)
            eventually(lambda: old.set("probe", "") and old.wait(1, 100), "the replica to follow")

    def demote(self):
        """The old primary follows a port where nothing listens, so it grows stale."""
        with self.old.client() as old, self.new.client() as new:
            old.set("probe", "")
            assert old.wait(1, PATIENCE_S * 1000)
            old.replicaof("127.0.0.1", free_port())
            new.replicaof("no", "one")

    def repoint(self):
        self._link.unlink()
        self._link.symlink_to("new.sock")


@pytest.fixture
def endpoint(tmp_path_factory):
    endpoint = Endpoint(tmp_path_factory.mktemp("ha"))
    with endpoint.old, endpoint.new:
        endpoint.replicate()
        yield endpoint


async def test_the_write_that_meets_a_demoted_primary_is_made_on_the_new_one(endpoint):
    log = Log(Database.at(endpoint.url), "thing:one")
    first = await log.add()
    endpoint.repoint()
    endpoint.demote()
    await log.call("SET", "where", "new")
    assert endpoint.new.client().get("where") == b"new"
    second = await log.add()
    assert await log.commits() == [first, second]
    await log.database.close()


async def test_a_process_that_only_reads_and_listens_refuses_the_replica_and_finds_the_primary(endpoint):
    reader, writer = (Log(Database.at(url), "thing:one") for url in (endpoint.url, endpoint.new.url))

    async def read_until(wanted):
        async with asyncio.timeout(PATIENCE_S):
            while True:
                [found] = await asyncio.gather(reader.commits(), return_exceptions=True)
                if wanted(found):
                    return
                await asyncio.sleep(0.02)

    async with running(PubSub(reader.database)) as feed:
        hear = inbox(feed, reader.stream.key)
        assert (await hear(), await reader.commits()) == (None, [])
        endpoint.demote()
        first = await writer.add()
        await read_until(lambda found: isinstance(found, Unavailable) and "a replica" in str(found))
        endpoint.repoint()
        await read_until(lambda found: found == [first])
        assert await hear() is None
        second = await writer.add()
        while (message := await hear()) is None:
            pass
        assert PublishedCommit.read(message).commit == second
    for log in (reader, writer):
        await log.database.close()


async def test_a_scan_that_a_failover_interrupts_starts_over(endpoint):
    keys = {f"key:{number}" for number in range(5000)}
    endpoint.old.client().mset(dict.fromkeys(keys, ""))
    database = Database.at(endpoint.url)
    scan = database.scan("key:*")
    found = {await anext(scan) for _ in range(2500)}
    endpoint.repoint()
    endpoint.demote()
    await database.call(SHARDS[0], "SET", "where", "new")
    assert found | {key async for key in scan} == keys
    await database.close()


def test_a_service_plays_on_with_no_restart(endpoint):
    with Worker(endpoint.url) as worker, Api(endpoint.url) as api:
        anyone = Client(api.url)
        ann, bob = anyone.register(), anyone.register()
        worker.wait_for_output("worker_started")
        eventually(lambda: endpoint.old.client().scard("rq:workers"), "RQ to wait for jobs")
        endpoint.demote()
        eventually(lambda: not api.is_ready())
        endpoint.repoint()
        eventually(api.is_ready)
        table, *_ = dealt(ann, bob, turn_ms=100)
        eventually(lambda: anyone.records(table, "turn_timed_out"), "the worker to enforce a clock")
        assert worker.running


def test_the_ledger_can_be_read_from_a_replica(endpoint):
    assert croupier("ledger", "--redis-url", endpoint.new.url).returncode == 0
