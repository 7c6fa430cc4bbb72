"""Consumers of the journal: each entry counts once, and one that can't be used holds up no other."""

import asyncio
from dataclasses import replace

import pytest

from events.store.archive import writer
from events.store.archive.errors import ArchiveUnavailable
from events.store.archive.objects import ObjectStore
from services.platform.commit.journal import JOURNAL
from services.platform.journal import consuming, health, reading
from services.platform.journal.consumer import Consumer
from services.platform.journal.store import ConsumerStore
from tests.services.features.journal.outcomes import grow, made_up, note


def _count(entry, fields):
    return {"entries": fields.get("entries", 0) + 1, f"seen {entry.at}": 1 // (entry.at != 13)}


COUNTER = Consumer(
    name="counter",
    shard=JOURNAL.shard,
    version=1,
    reads=lambda entry: ["entries"],
    apply=_count,
    encode=lambda number: b"%d" % number,
    decode=int,
)


async def counted(cluster, consumer=COUNTER):
    """How many entries the consumer has counted once it has caught up, and which it has set aside."""
    await consuming.catch_up(cluster.worker(), consumer)
    store = ConsumerStore(cluster.context.database, consumer)
    stored, fields = await store.read(["entries"])
    return fields.get("entries", 0), [
        (one.position, one.count) for one in store.progress_in(stored).latest_set_aside
    ]


@pytest.fixture
async def archived(cluster, folder):
    """The names of the segments of a journal with 2,100 entries, which have all been counted."""
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    await grow(cluster, range(100, 2200))
    assert await counted(cluster) == (2100, [])
    await cluster.archive()
    return sorted(folder.names("all"))


async def test_workers_that_race_count_each_entry_once(cluster):
    await cluster.journal()
    await counted(cluster)
    await grow(cluster, range(100, 2600))
    await asyncio.gather(*(consuming.catch_up(cluster.worker(), COUNTER) for _ in range(3)))
    assert await counted(cluster) == (2500, [])


async def test_an_entry_that_it_cannot_handle_is_set_aside_and_reported(cluster):
    await grow(cluster, range(10))
    await counted(cluster)
    await grow(cluster, range(10, 20))
    await note(cluster, [made_up(20)])
    before = await health.of_journal(cluster.context, [COUNTER], now := await cluster.now(JOURNAL) + 5000)
    assert (before.size, before.backlog, before.lag_ms, before.consumers[0].backlog) == (20, 1, now - 20, 10)
    assert before.consumers[0].lag_ms >= 5000
    assert await counted(cluster) == (19, [(13, 1)])
    [after] = (await health.of_journal(cluster.context, [COUNTER], now)).consumers
    assert (after.backlog, after.lag_ms, after.set_aside) == (0, 0, 1)
    assert "ZeroDivisionError" in after.latest_set_aside[0].reason


async def test_a_lost_segment_is_passed_over_and_counts_again_once_it_is_back(cluster, folder, archived):
    sound, newer = folder.read(archived[1]), replace(COUNTER, version=2)
    folder.write(archived[1], b"junk")
    written, failure = await consuming.rebuild(cluster.worker(), COUNTER)
    assert (written, "512 entries" in failure, await counted(cluster)) == (0, True, (2100, []))
    assert await counted(cluster, newer) == (2100 - 512, [(256, 512)])
    folder.write(archived[1], sound)
    assert await consuming.rebuild(cluster.worker(), newer) == (513, "")
    assert await counted(cluster, newer) == (2100, [])


async def test_an_archive_that_is_not_mounted_sets_nothing_aside(cluster, folder, archived):
    for name in archived:
        folder.delete(name)
    with pytest.raises(ArchiveUnavailable):
        await counted(cluster, replace(COUNTER, version=2))
    assert await counted(cluster) == (2100, [])


@pytest.mark.parametrize("size", [2, 3, 5])
async def test_it_starts_again_if_the_journal_is_no_longer_the_one_that_it_read(cluster, size):
    await grow(cluster, range(3))
    await counted(cluster)
    await cluster.call(JOURNAL, "DEL", JOURNAL.key, JOURNAL.idempotency_keys)
    await grow(cluster, range(100, 100 + size))
    await counted(cluster)
    rows = await ConsumerStore(cluster.context.database, COUNTER).everything()
    assert rows.keys() == {"entries", *(f"seen {at}" for at in range(100, 100 + size))}


@pytest.mark.parametrize("field", ["", "entries"])
async def test_it_starts_again_if_what_it_stored_is_damaged(cluster, field):
    await grow(cluster, range(3))
    await counted(cluster)
    await cluster.call(JOURNAL, "HSET", JOURNAL.shard.key("counter").text, field, "junk")
    await grow(cluster, [3])
    assert await counted(cluster) == (4, [])


async def test_it_keeps_what_an_earlier_release_stored_until_the_backfill_is_done(cluster):
    await cluster.call(JOURNAL, "HSET", JOURNAL.shard.key("counter").text, "entries", 77)
    await reading.latest(cluster.context)
    await consuming.catch_up(cluster.worker(), COUNTER)
    assert await consuming.rebuild(cluster.worker(), COUNTER) == (0, "")
    assert (await ConsumerStore(cluster.context.database, COUNTER).read(["entries"]))[1] == {"entries": 77}
