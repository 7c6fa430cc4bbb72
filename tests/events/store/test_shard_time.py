"""A shard's time, on a Redis whose clock really steps."""

import asyncio

import pytest

from events.log.record import Unsealed, chained
from events.redis.database import Database
from events.redis.keys import SHARDS
from events.store import due
from events.store.archive import schedule
from events.store.shard_clock import ShardClock, shard_time
from events.store.writer import Append, Derived, StreamWriter
from tests.events.logs import Log
from tests.faults.stepping import HOUR_S, SteppingRedis
from tests.processes import eventually

pytestmark = pytest.mark.slow

HOUR_MS, MINUTE_MS = HOUR_S * 1000, 60_000


class Node(Log):
    """It sends heartbeats, and remembers the `steps_h` that it saw."""

    def __init__(self, url):
        super().__init__(Database.at(url), "thing:one")
        self.steps_h = []
        self.clock = ShardClock(
            self.database,
            sends_heartbeats=True,
            clock_lane="clock",
            longest_silence_ms=2000,
            on_step=lambda _, step_ms: self.steps_h.append(round(step_ms / HOUR_MS)),
        )
        self.writer = StreamWriter(self.database, self.clock)

    def read(self):
        return self.clock.read(self.shard)

    async def draft(self, size=1):
        return chained(self.head, self.clock.now(self.shard), [Unsealed("noted", b"{}", b"{}")] * size)


@pytest.fixture
def redis(tmp_path):
    with SteppingRedis(tmp_path, "--repl-diskless-sync-delay", 0, durable=False) as redis:
        yield redis


@pytest.fixture
async def node(redis):
    node = Node(redis.url)
    yield node
    await node.database.close()


def assert_goes_on(before, after):
    """From where it was, and what it skips is a gap."""
    assert before.heartbeat_at < after.heartbeat_at < before.heartbeat_at + MINUTE_MS
    assert after.gaps[-1] == (before.heartbeat_at, after.heartbeat_at)


async def test_after_a_step_back_time_goes_on(redis, node):
    before = await node.read()
    redis.step(-HOUR_S)
    after = await node.read()
    assert_goes_on(before, after)
    assert (round(after.offset_ms / HOUR_MS), node.steps_h) == (1, [-1])


async def test_a_step_forward_is_a_gap(redis, node):
    before = await node.read()
    redis.step(HOUR_S)
    after = await node.read()
    assert after.gaps == ((before.heartbeat_at, after.heartbeat_at),)
    assert (after.heartbeat_at > before.heartbeat_at + HOUR_MS - 1, after.offset_ms, node.steps_h) == (
        True,
        0,
        [1],
    )


async def test_an_outage_or_a_step_forward_uses_up_the_offset(redis, node):
    await node.read()
    redis.step(-2 * HOUR_S)
    before = await node.read()
    redis.step(HOUR_S)
    after = await node.read()
    assert_goes_on(before, after)
    assert round(after.offset_ms / HOUR_MS) == 1
    redis.step(2 * HOUR_S)
    assert (await node.read()).offset_ms == 0


async def test_the_offset_shrinks_by_itself_and_no_estimate_gets_ahead(redis, node):
    await node.read()
    redis.step(-HOUR_S)
    first = await node.read()
    for _ in range(10):
        await asyncio.sleep(0.03)
        estimate = (await node.clock.recent(node.shard)).now
        now, offset_ms = await shard_time(node.database, node.shard)
        assert estimate <= now
    assert offset_ms < first.offset_ms


async def test_time_goes_on_at_a_replica_whose_clock_is_behind(redis, node, tmp_path):
    following = "--replicaof", "127.0.0.1", redis.port
    with (
        SteppingRedis(tmp_path / "replica", *following, durable=False) as replica,
        replica.client() as client,
    ):
        replica.step(-HOUR_S)
        before = await node.read()
        eventually(lambda: client.exists(SHARDS[0].heartbeat), "the replica to follow")
        redis.kill()
        client.replicaof("NO", "ONE")
        successor = Node(replica.url)
        assert_goes_on(before, await successor.read())
        await successor.database.close()


@pytest.mark.parametrize("by_s", [HOUR_S, -HOUR_S])
async def test_a_commit_that_was_decided_before_a_step_is_decided_again(redis, node, by_s):
    await node.read()
    commit = await node.draft()
    redis.step(by_s)
    assert await node.offer(commit) is Append.STALLED
    await node.read()
    await node.add()


async def test_due_work_and_the_archive_keep_to_the_shards_time(redis, node):
    now = (await node.read()).now
    await node.add(derived=Derived({"chore": now, schedule.LANE: now}))
    redis.step(-HOUR_S)
    terms = due.Terms(("chore", schedule.LANE), most=1)
    chore, archive = (await due.lease(node.database, {node.shard: terms}))[node.shard].leases
    assert chore.ends_at == archive.ends_at > now + due.LEASE_MS
    claimed = await due.claim(node.database, node.shard, schedule.LANE, node.stream.name, due.LEASE_MS)
    assert claimed.ends_at == pytest.approx(archive.ends_at, abs=MINUTE_MS)
