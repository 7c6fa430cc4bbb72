import asyncio
import os

import msgspec
import pytest

from engine.messages import Lane
from events.redis.keys import SHARDS
from events.store import due
from services.api import heartbeat
from services.platform.commit.tables import TABLES
from services.platform.telemetry import metrics, presence
from services.platform.telemetry.survey import Survey
from tests.processes import Redis
from tests.services.cluster import Cluster, running, settling

HOUR_MS = 3_600_000


async def until(cluster, check):
    while not check(survey := await cluster.context.surveyor.survey()):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    return survey


def announcing(cluster, role, **status):
    async def given():
        return status

    return presence.keep_announcing(cluster.node().database, role, given)


async def test_a_survey_of_an_empty_service_is_json(cluster):
    survey = await cluster.context.surveyor.survey()
    assert msgspec.json.decode(msgspec.json.encode(survey), type=Survey) == survey
    assert (survey.redis_answers, survey.redis.takes_writes, survey.redis.allows_channels) == (True,) * 3
    assert 0 < survey.redis.memory_used_bytes < survey.redis.memory_limit_bytes
    assert [(lane.lane, lane.backlog, lane.oldest_owed_ms) for lane in survey.lanes] == [
        (lane, 0, 0) for lane in Lane
    ]
    assert (survey.queue_works, survey.archive, survey.processes) == (None, None, [])


async def test_callers_at_the_same_time_share_a_survey(cluster):
    one, other = await asyncio.gather(cluster.context.surveyor.survey(), cluster.context.surveyor.survey())
    assert one is other is not await cluster.context.surveyor.survey()


async def test_a_full_redis_still_gives_a_survey_and_a_dead_one_says_so(tmp_path):
    with Redis(tmp_path, "--maxmemory", 1, durable=False) as redis:
        cluster = Cluster(redis.url)
        async with running(announcing(cluster, presence.WORKER)):
            survey = await until(cluster, lambda survey: survey.processes)
        assert (survey.redis.takes_writes, survey.redis.memory_limit_bytes) == (False, 1)
        redis.kill()
        survey = await cluster.context.surveyor.survey()
        assert (survey.redis_answers, survey.redis, survey.lanes) == (False, None, [])
        await cluster.close()


async def test_a_node_is_listed_once_with_its_sockets_until_it_falls_silent(cluster, monkeypatch):
    monkeypatch.setattr(presence, "_EVERY_S", 0.01)
    with metrics.SOCKETS.track_inprogress():
        async with running(heartbeat.beat(cluster.node())):
            survey = await until(cluster, lambda s: any(p.last_seen_at > p.started_at for p in s.processes))
    [node] = survey.processes
    assert (node.role, node.sockets, node.queue_works) == ("api", 1, None)
    assert node.name.endswith(f":{os.getpid()}")
    assert await cluster.context.database.call(SHARDS[0], "PTTL", SHARDS[0].key("processes").text) > 0

    monkeypatch.setattr(presence, "_LASTS_MS", 1)
    async with running():
        await until(cluster, lambda survey: not survey.processes)


@pytest.mark.parametrize("works", [True, False])
async def test_the_queue_works_only_if_it_does_for_every_worker(cluster, works):
    worker = announcing(cluster, presence.WORKER, queue_works=True)
    async with running(worker, announcing(cluster, presence.BOTS, queue_works=works)):
        survey = await until(cluster, lambda survey: len(survey.processes) == 2)
    assert survey.queue_works is works


async def test_the_work_that_has_been_owed_longest_is_listed_first_leased_or_not(cluster):
    streams = [await settling(cluster, f"Ann {number}", f"Bob {number}") for number in range(3)]
    now = await cluster.now(streams[0])
    for hours, stream in enumerate(streams, 1):
        await cluster.call(stream, "ZADD", stream.shard.due(Lane.CHORE), now - hours * HOUR_MS, stream.name)
    await due.lease(cluster.context.database, {streams[2].shard: due.Terms((Lane.CHORE,), most=1)})

    listed = await cluster.context.surveyor.longest_owed(2)
    assert [(work.stream, work.lane, work.owed_since, work.owed_ms // HOUR_MS) for work in listed] == [
        (streams[hours - 1].name, Lane.CHORE, now - hours * HOUR_MS, hours) for hours in (3, 2)
    ]
    [chores] = (lane for lane in (await cluster.context.surveyor.survey()).lanes if lane.lane is Lane.CHORE)
    assert (chores.backlog, chores.oldest_owed_ms // HOUR_MS) == (3, 3)

    for stream in streams:
        await cluster.work(stream, Lane.CHORE)
    assert await cluster.context.surveyor.longest_owed(2) == []


async def test_clocks_that_an_outage_made_due_are_owed_from_its_end(cluster):
    table, _ = await cluster.seated("Ann", "Bob")
    stream = TABLES.stream(table)
    await cluster.call(stream, "SET", SHARDS[0].heartbeat, await cluster.now(stream) - HOUR_MS)
    [(_, end)] = (await cluster.context.clock.read(stream.shard)).gaps
    await cluster.wait_until(stream, end)
    assert [(work.stream, work.owed_since) for work in await cluster.context.surveyor.longest_owed(9)] == [
        (stream.name, end)
    ]
