"""An ACL user who may use every key, and no channel."""

import pytest

from events.redis.database import Database
from events.store import channels, due
from events.store.shard_clock import ShardClock
from events.store.writer import Derived
from tests.events.logs import Log


@pytest.fixture(params=[["resetchannels"], ["allchannels", "-@pubsub"]], ids=["no channels", "no commands"])
async def log(request, shared_redis, redis_url):
    with shared_redis.client() as admin:
        admin.execute_command("ACL", "SETUSER", "croupier", "on", ">secret", "~*", "+@all", *request.param)
        log = Log(Database.at(redis_url.replace("//", "//croupier:secret@")), "thing:one")
        yield log
        await log.database.close()
        admin.acl_deluser("croupier")


async def test_every_script_that_publishes_runs_to_its_end(log):
    commit = await log.add(derived=Derived({"chore": 1, "clock": 2}))
    assert (await log.commits(), await log.due_at("clock")) == ([commit], 2)

    assert await log.writer.rederive(log.stream, log.head, Derived({"chore": 3, "clock": 4}))
    assert await log.due_at("clock") == 4

    terms = due.Terms(("clock", "chore"), most=1, heartbeat_lane="clock")
    [leased] = (await due.lease(log.database, {log.shard: terms})).values()
    assert (leased.called_roll, len(leased.leases)) == (True, 1)

    clock = ShardClock(log.database, sends_heartbeats=True, clock_lane="clock", longest_silence_ms=2000)
    assert (await clock.read(log.shard)).heartbeat_at


async def test_the_advice_grants_what_is_missing(log):
    assert not await channels.are_allowed(log.database)
    await log.call(*channels.ADVICE.partition(": ")[2].replace("<user>", "croupier").split())
    assert await channels.are_allowed(log.database)
