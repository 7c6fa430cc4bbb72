import asyncio

import pytest

from events.redis.connection import Unavailable
from events.redis.keys import SHARDS
from events.store import shard_clock as clock_module
from events.store.shard_clock import ShardClock
from events.store.writer import Derived
from tests.events.logs import overhearing

SILENCE_MS = 60_000


def clock(log, sends_heartbeats=True):
    return ShardClock(
        log.database, sends_heartbeats=sends_heartbeats, clock_lane="clock", longest_silence_ms=SILENCE_MS
    )


async def silent_for(log, ms):
    since = await log.now() - ms
    await log.call("SET", SHARDS[0].heartbeat, since)
    return since


async def test_a_reading_follows_redis_and_is_never_ahead_of_it(log):
    node = clock(log)
    for _ in range(50):
        before = await log.now()
        reading = await node.read(log.shard)
        assert before <= reading.heartbeat_at <= reading.now <= await log.now()


async def test_neither_the_first_beat_nor_a_short_silence_is_a_gap(log):
    assert (await clock(log).read(log.shard)).gaps == ()
    await silent_for(log, SILENCE_MS // 2)
    assert (await clock(log).read(log.shard)).gaps == ()


async def test_a_worker_reads_the_heartbeat_but_writes_none(log):
    since = await silent_for(log, 2 * SILENCE_MS)
    for _ in range(2):
        reading = await clock(log, sends_heartbeats=False).read(log.shard)
        assert (reading.heartbeat_at, reading.gaps) == (since, ())


async def test_a_long_silence_is_one_gap_for_everyone(log):
    since = await silent_for(log, 2 * SILENCE_MS)
    first = await clock(log).read(log.shard)
    assert first.gaps == ((since, first.heartbeat_at),)
    for beats in (True, False):
        assert (await clock(log, beats).read(log.shard)).gaps == first.gaps


async def test_a_gap_makes_every_clock_due_and_wakes_the_workers(log):
    later = await log.now() + SILENCE_MS
    await log.add(derived=Derived({"clock": later, "chore": later}))
    async with overhearing(log, log.shard.due("clock")) as wakes:
        await clock(log).read(log.shard)
        await silent_for(log, 2 * SILENCE_MS)
        await clock(log).read(log.shard)
    assert (await log.due_at("clock"), await log.due_at("chore"), len(wakes)) == (0, later, 1)


async def test_only_the_latest_gaps_are_kept(log):
    starts = []
    for _ in range(70):
        starts.append(await silent_for(log, 2 * SILENCE_MS))
        reading = await clock(log).read(log.shard)
    assert [start for start, _ in reading.gaps] == starts[-64:]


def stall_after_answers(log, monkeypatch, times):
    """The node stands still, for what Redis takes to be an outage, with an answer in its hands."""
    run, left = log.database.run, [None] * times

    async def stalling(*arguments):
        answer = await run(*arguments)
        if left:
            left.pop()
            await asyncio.sleep(0.25)
            await silent_for(log, 2 * SILENCE_MS)
        return answer

    monkeypatch.setattr(clock_module, "_FRESH_MS", 200)
    monkeypatch.setattr(log.database, "run", stalling)


async def test_a_node_that_stalls_while_it_reads_the_clock_still_learns_of_the_gap(log, monkeypatch):
    stall_after_answers(log, monkeypatch, times=1)
    assert (await clock(log).recent(log.shard)).gaps


async def test_a_node_that_keeps_stalling_has_no_time_to_judge_by(log, monkeypatch):
    stall_after_answers(log, monkeypatch, times=99)
    with pytest.raises(Unavailable):
        await clock(log).recent(log.shard)
