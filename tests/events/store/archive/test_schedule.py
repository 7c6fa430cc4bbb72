import pytest

from events.store.archive import catalog, schedule
from events.store.archive.schedule import LANE, Retention
from events.store.writer import Derived

MINUTE_MS = 60_000


@pytest.mark.parametrize(
    ("fullness", "minutes"), [(0, (60, 75)), (0.4, (60, 75)), (0.5, (30, 37.5)), (0.6, (0, 0)), (1.2, (0, 0))]
)
def test_finished_play_leaves_sooner_as_redis_fills(fullness, minutes):
    assert Retention.of(3600, fullness) == Retention(*(round(number * MINUTE_MS) for number in minutes))


async def test_appends_schedule_a_stream_only_if_there_is_an_archive_and_keep_its_earliest_time(log):
    await log.add(derived=Derived(archivable_since=5))
    assert await log.due_at(LANE) is None
    await catalog.record_url(log.database, "file:///somewhere")
    for since in (7, 9):
        await log.add(derived=Derived(archivable_since=since))
    assert await log.due_at(LANE) == 7


async def test_a_stream_is_leased_once_it_has_waited_and_an_append_during_the_lease_is_not_forgotten(log):
    await catalog.record_url(log.database, "file:///somewhere")
    since = await log.now() - MINUTE_MS
    await log.add(derived=Derived(archivable_since=since))
    assert await schedule.lease(log.database, log.shard, 60 * MINUTE_MS, most=5) == []
    [held] = await schedule.lease(log.database, log.shard, MINUTE_MS // 2, most=5)
    assert (held.stream, held.since, await log.due_at(LANE)) == (log.stream, since, held.ends_at)

    await log.add(derived=Derived(archivable_since=since + 1))
    await schedule.release(log.database, held, None)
    assert await log.due_at(LANE) == since + 1

    await schedule.release(log.database, await schedule.claim(log.database, log.stream), None)
    assert await log.due_at(LANE) is None


async def test_an_append_after_the_lease_ran_out_is_not_forgotten_either(log, monkeypatch):
    monkeypatch.setattr(schedule, "_LEASE_MS", -1)
    await catalog.record_url(log.database, "file:///somewhere")
    held = await schedule.claim(log.database, log.stream)
    await log.add(derived=Derived(archivable_since=await log.now()))
    await schedule.release(log.database, held, None)
    assert await log.due_at(LANE) == held.ends_at
