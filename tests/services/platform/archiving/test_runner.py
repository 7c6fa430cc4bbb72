"""A worker's archiver, one pass at a time."""

import asyncio

import pytest
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from events.redis.memory import Memory, MemoryGauge
from events.store import due
from events.store.archive import catalog, schedule
from services.platform.archiving import runner
from services.platform.archiving.runner import ArchiveRunner
from services.platform.commit.tables import TABLES
from services.platform.health import survey
from services.platform.settings import Settings


@pytest.fixture(autouse=True)
def _no_pause_after_a_failure(monkeypatch):
    monkeypatch.setattr(runner, "_RETRY_S", 0)


class Passes:
    """Feeds an archiver as a dispatcher would, but only when told to."""

    def __init__(self, worker, folder):
        worker.settings = Settings(archive_url=folder.url)
        self._database, self._runner = worker.database, ArchiveRunner(worker)

    @property
    def poll_every_s(self):
        return self._runner.poll_every_s

    async def work(self):
        """Returns whether anything was leased."""
        found = await due.lease(self._database, await self._runner.ready())
        if leases := [lease for leased in found.values() for lease in leased.leases]:
            await self._runner.take(leases)
        return bool(leases)


@pytest.fixture
async def dispatcher(cluster, folder):
    dispatcher = Passes(cluster.worker(), folder)
    await dispatcher.work()
    return dispatcher


@pytest.fixture
async def stream(cluster, dispatcher):
    """Of a table with one finished game."""
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)
    await cluster.play_games(1, table, people)
    await asyncio.sleep(0.01)
    return TABLES.stream(table)


@pytest.fixture
def fill(monkeypatch):
    def fill(percent):
        async def read(*_):
            return Memory(percent, 100)

        monkeypatch.setattr(MemoryGauge, "read", read)

    return fill


async def gauges(cluster):
    await survey(cluster.context, ())
    names = ("backlog", "lag_seconds", "failures")
    return [REGISTRY.get_sample_value(f"croupier_archive_{name}") for name in names]


async def test_recent_play_stays_until_redis_fills(dispatcher, stream, folder, fill):
    fill(30)
    await dispatcher.work()
    assert folder.names() == []
    fill(60)
    await dispatcher.work()
    assert len(folder.names(stream.id)) == 1


async def test_streams_from_before_there_was_an_archive_are_found(cluster, redis, folder, fill):
    redis.flushall()
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)
    await cluster.play_games(1, table, people)
    assert redis.keys("*archive") == []
    fill(60)
    dispatcher = Passes(cluster.worker(), folder)
    while await dispatcher.work():
        pass
    assert len(folder.names(table)) == 1
    assert await catalog.url(cluster.context.database, TABLES.stream(table).shard) == folder.url


async def test_while_the_store_is_down_work_keeps_its_place_and_shows_in_the_metrics(
    cluster, dispatcher, stream, folder, fill
):
    since = await cluster.due_at(stream, schedule.LANE)
    fill(0)
    assert await gauges(cluster) == [0, 0, 0]
    fill(60)
    with folder.cut_off():
        await dispatcher.work()
    backlog, lag_s, failures = await gauges(cluster)
    assert (backlog, lag_s > 0, failures, await cluster.due_at(stream, schedule.LANE)) == (1, True, 1, since)
    await dispatcher.work()
    assert (await gauges(cluster), len(folder.names())) == ([0, 0, 1], 1)


async def test_nothing_is_written_to_a_volume_that_was_unmounted(cluster, dispatcher, stream, folder, fill):
    await cluster.archive()
    await due.add(cluster.context.database, stream.shard, schedule.LANE, stream.name)
    with folder.cut_off():
        folder.path.mkdir()  # the mount point
        with capture_logs() as logged:
            await dispatcher.work()
        assert ["isn't this service's archive" in line["error"] for line in logged] == [True]
        folder.path.rmdir()  # which fails unless it is empty


async def test_a_damaged_stream_is_counted_and_tried_again_in_a_minute(cluster, dispatcher, fill):
    fill(0)
    stream = TABLES.stream((await cluster.seated("Ann"))[0])
    await cluster.forge(stream, "isk_teleported", {})
    await due.add(cluster.context.database, stream.shard, schedule.LANE, stream.name)
    began = await cluster.now(stream)
    await dispatcher.work()
    retry_at = await cluster.due_at(stream, schedule.LANE) + schedule.Retention.of(3600, 0).most_ms
    assert began + 60_000 <= retry_at <= await cluster.now(stream) + 60_000
    assert await gauges(cluster) == [0, 0, 1]


@pytest.mark.parametrize(("used_mb", "limit_mb", "every_s"), [(1, 2000, 10), (0, 80, 2), (990, 2000, 0.5)])
async def test_it_polls_sooner_if_redis_could_fill_meanwhile(
    dispatcher, monkeypatch, used_mb, limit_mb, every_s
):
    async def read(*_):
        return Memory(used_mb * 10**6, limit_mb * 10**6)

    monkeypatch.setattr(MemoryGauge, "read", read)
    await dispatcher.work()
    assert dispatcher.poll_every_s == every_s
