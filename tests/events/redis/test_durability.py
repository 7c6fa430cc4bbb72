"""No failure of Redis loses a commit that was acknowledged, with no setting needed.

Where it is cheap, a writer that waits for no replica suffers the same failure, to show that it can lose some.
"""

import asyncio
from contextlib import ExitStack, asynccontextmanager, suppress
from itertools import count

import pytest
from structlog.testing import capture_logs

from events.log.record import GENESIS
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.durability import Durability
from events.redis.inspection import Replica, replicas_in
from events.redis.keys import SHARDS, Stream
from events.store.writer import Append
from tests.events.logs import Log, once_available
from tests.faults import cluster as clusters
from tests.faults.proxy import Proxy
from tests.processes import RecentRedis, Redis, croupier, eventually

pytestmark = pytest.mark.slow

DEFAULT, CARELESS = Durability(), Durability(replicas=0)
_numbers = count()


class Writer:
    """Appends to a stream of its own, again and again, whatever happens."""

    def __init__(self, url, shard, durability):
        names = (f"thing:{number}" for number in _numbers)
        self.log = Log(
            Database.at(url, durability, logs=True), next(n for n in names if Stream.named(n).shard == shard)
        )
        self.acknowledged, self.refusals = [], 0

    async def run(self):
        while True:
            try:
                if await self.log.offer(commit := await self.log.draft()) is Append.DONE:
                    self.acknowledged.append(commit)
                    self.log.head = commit[-1].public.head
                else:
                    commits = await self.log.commits()
                    self.log.head = commits[-1][-1].public.head if commits else GENESIS
            except Unavailable:
                self.refusals += 1
            await asyncio.sleep(0.02)

    async def goes_on(self):
        before = len(self.acknowledged)
        await until(lambda: len(self.acknowledged) > before + 2)

    async def is_refused(self):
        before = self.refusals
        await until(lambda: self.refusals > before)

    async def lost(self):
        await self.goes_on()
        acknowledged = list(self.acknowledged)
        kept = await once_available(self.log.commits)
        return [commit for commit in acknowledged if commit not in kept]


@asynccontextmanager
async def writing(url, shard, *durabilities):
    writers = [Writer(url, shard, durability) for durability in durabilities]
    tasks = [asyncio.create_task(writer.run()) for writer in writers]
    try:
        for writer in writers:
            await writer.goes_on()
        yield writers
    finally:
        for task, writer in zip(tasks, writers, strict=True):
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
            await writer.log.database.close()


def until(check):
    return asyncio.to_thread(eventually, check)


# A Cluster


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with clusters.running(tmp_path_factory.mktemp("cluster"), remote=True, replicas=4) as cluster:
        for member in cluster.members:  # so that only our bar keeps a restarted replica from taking over
            member.command += ["--cluster-replica-validity-factor", "0"]
            member.call("CONFIG", "SET", "cluster-replica-validity-factor", 0)
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.heal()
    return shared_cluster


TWO_REPLICAS, ONE_REPLICA, ANOTHER = SHARDS[0], SHARDS[8], SHARDS[15]


async def heal(cluster, *writers):
    """The writers use every shard meanwhile, as nodes do.

    A primary that is cut off reports the others as down, so a writer may have barred their replicas too. It
    lifts such a bar only when it next reaches that shard.
    """
    healing = asyncio.ensure_future(asyncio.to_thread(cluster.heal))
    while not (await asyncio.wait([healing], timeout=0.2))[0]:
        calls = (one.log.database.call(shard, "EXISTS", shard.fence) for one in writers for shard in SHARDS)
        await asyncio.gather(*calls, return_exceptions=True)
    healing.result()


async def test_a_primary_that_is_cut_off_from_its_peers_acknowledges_nothing(cluster):
    primary = cluster.primary_of(ONE_REPLICA)
    async with writing(cluster.url, ONE_REPLICA, DEFAULT, CARELESS) as (writer, careless):
        with cluster.cut_off(primary):
            await asyncio.to_thread(cluster.wait_until_replaced, ONE_REPLICA, primary)
        await heal(cluster, writer, careless)
        assert await writer.lost() == []
        assert await careless.lost()


async def test_nor_does_one_that_is_cut_off_with_one_of_its_two_replicas(cluster):
    primary, [replica, _] = cluster.primary_of(TWO_REPLICAS), cluster.replicas_of(TWO_REPLICAS)
    async with writing(cluster.url, TWO_REPLICAS, DEFAULT, Durability(replicas=1)) as writers:
        with cluster.cut_off(primary, replica):
            await asyncio.to_thread(cluster.wait_until_replaced, TWO_REPLICAS, primary, replica)
        await heal(cluster, *writers)
        assert [await writer.lost() for writer in writers] == [[], []]


async def test_a_lagging_replica_takes_over_with_all_that_was_acknowledged(cluster):
    primary, replica = cluster.primary_of(ANOTHER), cluster.replica_of(ANOTHER)
    async with writing(cluster.url, ANOTHER, DEFAULT, CARELESS) as (writer, careless):
        with cluster.lagging(replica, primary):
            await careless.goes_on()
            await writer.is_refused()
            await asyncio.to_thread(cluster.fail_over, ANOTHER)
            assert await writer.lost() == []  # and it goes on, though the new primary has no replica
            assert await careless.lost()


def is_barred(replica):
    return replica.call("CONFIG", "GET", "cluster-replica-no-failover")[1] == "yes"


@pytest.mark.parametrize("how", ["killed", "frozen"])
async def test_a_failed_replica_stops_nothing_and_cannot_take_over_until_it_has_caught_up(cluster, how):
    primary, replica = cluster.primary_of(ONE_REPLICA), cluster.replica_of(ONE_REPLICA)
    async with writing(cluster.url, ONE_REPLICA, DEFAULT) as [writer]:
        with cluster.lagging(replica, primary):
            with capture_logs() as logs:
                cluster.detect_failures()
                replica.kill() if how == "killed" else replica.freeze()
                await asyncio.to_thread(cluster.wait_until_failed, replica, primary)
                await writer.goes_on()
            events = {log["event"] for log in logs}
            assert ("redis_replica_left_out" in events, "redis_may_lose_data" in events) == (True, False)

            await asyncio.to_thread(replica.start if how == "killed" else replica.thaw)
            await until(lambda: is_barred(replica))
            primary.kill()
            await asyncio.to_thread(cluster.wait_until_failed, primary, replica)
            await asyncio.sleep(1.5)  # it would have stood for election within a second
            assert (replica.is_primary, is_barred(replica)) == (False, True)
        await asyncio.to_thread(cluster.heal)
        assert await writer.lost() == []

        if how == "killed":
            await asyncio.to_thread(cluster.fail_over, ONE_REPLICA)  # now it can
            assert await writer.lost() == []


async def test_a_process_that_starts_while_both_are_down_bars_the_replica_too(cluster):
    primary, replica = cluster.primary_of(ONE_REPLICA), cluster.replica_of(ONE_REPLICA)
    witness = cluster.primary_of(ANOTHER)
    with ExitStack() as faults:
        async with writing(cluster.url, ONE_REPLICA, DEFAULT) as [earlier]:
            faults.enter_context(cluster.lagging(replica, primary))
            cluster.detect_failures()
            replica.freeze()
            await asyncio.to_thread(cluster.wait_until_failed, replica, primary)
            await earlier.goes_on()
            primary.kill()
        await asyncio.to_thread(cluster.wait_until_failed, primary, witness)
        later = Log(Database.at(witness.url, DEFAULT), earlier.log.stream.name)
        with pytest.raises(Unavailable):
            await later.commits()
        replica.thaw()
        await asyncio.to_thread(cluster.wait_until_failed, primary, replica)
        await asyncio.sleep(1.5)
        assert (replica.is_primary, is_barred(replica)) == (False, True)
    await asyncio.to_thread(cluster.heal)
    kept = await once_available(later.commits)
    assert all(commit in kept for commit in earlier.acknowledged)
    await later.database.close()


def test_the_old_entry_of_a_replica_that_came_back_with_an_empty_disk_is_not_waited_for():
    nodes = b"""aa 10.0.0.1:6379@16379 myself,master - 0 0 1 connected 0-16383
bb :0@0 slave,noaddr aa 0 0 1 disconnected
cc 10.0.0.2:6379@16379 slave,fail? aa 0 0 1 connected
"""
    assert replicas_in(nodes) == (Replica("cc", ("10.0.0.2", 6379), has_failed=False, is_barred=False),)


async def test_a_bar_that_a_dead_process_left_is_lifted_and_the_operators_own_is_not(cluster):
    ours, theirs = cluster.replicas_of(TWO_REPLICAS)
    ours.call("CONFIG", "SET", "cluster-replica-no-failover", "yes", "replica-priority", 20770)
    theirs.call("CONFIG", "SET", "cluster-replica-no-failover", "yes")
    try:
        await until(
            lambda: cluster.primary_of(TWO_REPLICAS).call("CLUSTER", "NODES").count("nofailover") == 2
        )
        async with writing(cluster.url, TWO_REPLICAS, DEFAULT) as [writer]:
            await until(lambda: not is_barred(ours))
            await writer.goes_on()
        assert is_barred(theirs)
    finally:
        theirs.call("CONFIG", "SET", "cluster-replica-no-failover", "no")


async def test_a_shard_that_is_down_fails_at_once_and_is_found_again(cluster):
    lost = cluster.primary_of(ANOTHER), cluster.replica_of(ANOTHER)
    async with writing(cluster.url, ANOTHER, DEFAULT) as [writer]:
        cluster.detect_failures()
        for member in lost:
            member.freeze()
        await writer.is_refused()
        with pytest.raises(Unavailable):
            writer.log.call("PING").send(None)  # it raises before it awaits anything
        assert await once_available(lambda: writer.log.database.call(ONE_REPLICA, "PING"))
        await asyncio.to_thread(cluster.heal)
        assert await writer.lost() == []


# A primary and a replica behind one address


class Pair:
    """The replica follows through a proxy. The address is a link to a Unix socket."""

    def __init__(self, folder):
        self._link = folder / "address"
        self._link.symlink_to("primary.sock")
        self.url = f"unix://{self._link}"
        self.primary, self.replica = (
            Redis(folder / name, "--unixsocket", folder / f"{name}.sock", "--repl-diskless-sync-delay", 0)
            for name in ("primary", "replica")
        )
        self.proxy = Proxy(self.primary.port)

    def attach(self):
        with self.primary.client() as primary, self.replica.client() as replica:
            replica.replicaof("127.0.0.1", self.proxy.port)
            eventually(lambda: primary.set("probe", "") and primary.wait(1, 100), "the replica to follow")

    def promote(self):
        with self.replica.client() as replica:
            replica.replicaof("no", "one")

    def repoint(self):
        self._link.unlink()
        self._link.symlink_to("replica.sock")


@pytest.fixture
def pair(tmp_path_factory):
    pair = Pair(tmp_path_factory.mktemp("ha"))
    with pair.primary, pair.replica, pair.proxy:
        yield pair


async def test_behind_one_address_a_replica_is_waited_for_from_the_moment_that_it_attaches(pair):
    async with writing(pair.url, SHARDS[3], DEFAULT, CARELESS) as (writer, careless):
        await asyncio.to_thread(pair.attach)
        pair.proxy.parted = {"127.0.0.1"}
        await careless.goes_on()
        await writer.is_refused()
        pair.promote()
        pair.repoint()
        pair.primary.kill()
        assert await writer.lost() == []  # and it goes on, since the new primary syncs its own file
        assert await careless.lost()


async def test_a_primary_whose_replica_has_left_stays_unused_even_after_both_it_and_we_restart(pair):
    pair.attach()
    async with writing(pair.url, SHARDS[3], DEFAULT):
        pair.promote()
    pair.primary.restart()
    log = Log(Database.at(pair.url, DEFAULT), "thing:one")
    with pytest.raises(Unavailable, match=r"0 of 1 replicas.*croupier forget-replicas"):
        await log.add()
    assert croupier("forget-replicas", "--redis-url", pair.url).returncode == 0
    await once_available(log.add)
    await log.database.close()


async def test_a_replica_whose_machine_restarts_is_not_counted_twice(pair):
    pair.attach()
    async with writing(pair.url, SHARDS[3], DEFAULT) as [writer]:
        pair.proxy.parted = {"127.0.0.1"}  # so the primary never hears that the old link has closed
        pair.replica.restart()
        with pair.primary.client() as primary, pair.replica.client() as replica:
            await until(lambda: primary.info("replication")["slave0"]["lag"] > 1)
            replica.replicaof("127.0.0.1", pair.primary.port)
            await until(lambda: primary.info("replication").get("slave1", {}).get("state") == "online")
        await writer.goes_on()


async def test_a_primary_that_refuses_the_fence_says_why(pair):
    pair.attach()
    with pair.primary.client() as primary:
        primary.config_set("min-replicas-to-write", 2)
    database = Database.at(pair.url, DEFAULT)
    with pytest.raises(Unavailable, match="NOREPLICAS"):
        await database.call(SHARDS[0], "PING")
    await database.close()


# A Redis that won't be inspected


@pytest.mark.parametrize("denied", ["-config", "-info -config", "-info -config -role"])
async def test_a_redis_that_hides_its_settings_is_asked_to_confirm_and_the_log_says_how(tmp_path, denied):
    pair = Pair(tmp_path)
    pair.primary = RecentRedis(tmp_path / "recent", "--repl-diskless-sync-delay", 0)
    pair.proxy = Proxy(pair.primary.port)
    with pair.primary, pair.replica, pair.proxy, pair.primary.client() as admin, capture_logs() as logs:
        admin.execute_command(f"ACL SETUSER managed on >secret ~* &* +@all {denied}")
        async with writing(pair.primary.url.replace("//", "//managed:secret@"), SHARDS[3], DEFAULT) as [
            writer
        ]:
            [said] = [log for log in logs if log["event"] == "redis_unchecked"]
            assert (said["by"], "appendfsync" in said["advice"]) == ("WAITAOF", True)
            admin.config_set("appendfsync", "no")
            await until(lambda: any("didn't sync" in log.get("error", "") for log in logs))

            await asyncio.to_thread(pair.attach)
            await until(lambda: any(log.get("by") == "WAIT" for log in logs))
            await writer.goes_on()
            pair.replica.freeze()
            await until(lambda: any("0 of 1 replicas" in log.get("error", "") for log in logs))
