import pytest

from events.store import due
from events.store.archive import catalog, schedule
from events.store.archive.schedule import LANE, Retention
from events.store.due import Terms
from events.store.writer import Derived

MINUTE_MS = 60_000


@pytest.mark.parametrize(
    ("fullness", "minutes"), [(0, (60, 75)), (0.4, (60, 75)), (0.5, (30, 37.5)), (0.6, (0, 0)), (1.2, (0, 0))]
)
def test_finished_play_leaves_sooner_as_redis_fills(fullness, minutes):
    assert Retention.of(3600, fullness) == Retention(*(round(number * MINUTE_MS) for number in minutes))


async def leased(log, delay_ms):
    terms = Terms((LANE,), 5, schedule.LEASE_MS, delay_ms)
    return (await due.lease(log.database, {log.shard: terms}))[log.shard].leases


async def claimed(log, lease_ms):
    return await due.claim(log.database, log.shard, LANE, log.stream.name, lease_ms)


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
    assert await leased(log, 60 * MINUTE_MS) == []
    [held] = await leased(log, MINUTE_MS // 2)
    assert (held.name, held.due_at, await log.due_at(LANE)) == (log.stream.name, since, held.ends_at)

    await log.add(derived=Derived(archivable_since=since + 1))
    await due.release(log.database, held, None)
    assert await log.due_at(LANE) == since + 1

    await due.release(log.database, await claimed(log, MINUTE_MS), None)
    assert await log.due_at(LANE) is None


async def test_an_append_after_the_lease_ran_out_is_not_forgotten_either(log):
    await catalog.record_url(log.database, "file:///somewhere")
    held = await claimed(log, -1)
    await log.add(derived=Derived(archivable_since=await log.now()))
    await due.release(log.database, held, None)
    assert await log.due_at(LANE) == held.ends_at
