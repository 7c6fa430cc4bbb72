"""Each outcome enters the journal exactly once, whatever becomes of workers and of derived keys."""

import asyncio

import pytest
from msgspec import json

from engine.messages import Lane
from engine.table.events import GameSettled
from events.redis.connection import Unavailable
from events.redis.keys import SHARDS
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.features.journal import intake
from services.features.registry import FEATURES, MIGRATIONS
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL
from services.platform.commit.tables import TABLES
from services.platform.journal import positions, reading
from services.platform.migrations import migrate
from services.platform.rebuild import rebuild
from tests.services.cluster import Stall, befall, lost_reply, lost_request, settling
from tests.services.features.journal.outcomes import entered, grow, made_up, note, waiting


async def races(cluster, count):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    return [await cluster.race(ann, bob, listed=number % 2 == 0) for number in range(count)]


async def drop_outboxes(cluster):
    for shard in SHARDS:
        await cluster.context.database.call(shard, "DEL", shard.index(outbox.INDEX))


async def test_a_game_enters_once_it_is_settled_whole_and_without_names(cluster):
    stream = await settling(cluster)
    await cluster.journal()
    assert await entered(cluster) == []
    await cluster.work(stream, Lane.CHORE)
    await cluster.journal()
    [entry], result = await entered(cluster), (await cluster.state(stream.id)).last_result
    record = (await cluster.context.reader.record(stream, entry.seq)).public
    assert (record.type, record.hash) == (GameSettled.TYPE, entry.hash)
    assert (entry.position, entry.table, entry.number, entry.at) == (0, stream.id, 1, result.ended_at)
    expected = json.decode(json.encode(result))
    for player in expected["players"]:
        del player["name"]
    assert json.decode(json.encode(entry.result)) == expected
    assert await waiting(cluster) == 0


async def test_workers_that_race_enter_a_backlog_once_and_in_order(cluster):
    await cluster.journal()
    await note(cluster, map(made_up, range(5000)))
    workers = [cluster.worker() for _ in range(3)]
    while await waiting(cluster):
        await asyncio.gather(*map(intake.empty_outboxes, workers))
    assert [(one.position, one.at) for one in await entered(cluster)] == [(n, n) for n in range(5000)]


@pytest.mark.parametrize("mishap", [lost_reply, lost_request])
async def test_a_worker_that_dies_at_its_append_neither_loses_nor_doubles(cluster, mishap):
    await cluster.journal()
    await note(cluster, map(made_up, range(300)))
    befall(doomed := cluster.worker(), JOURNAL.type, mishap)
    with pytest.raises(Unavailable):
        await intake.empty_outboxes(doomed)
    await cluster.journal()
    assert [one.at for one in await entered(cluster)] == list(range(300))


async def test_a_worker_that_stood_still_appends_nothing_twice(cluster):
    await cluster.journal()
    await note(cluster, [made_up(1)])
    stall = befall(slow := cluster.worker(), JOURNAL.type, Stall())
    late = asyncio.create_task(intake.empty_outboxes(slow))
    await stall.reached.wait()
    await grow(cluster, [2])
    stall.released.set()
    await late
    assert [one.at for one in await entered(cluster)] == [1, 2]


async def test_an_outcome_is_recognised_even_if_the_index_of_positions_is_lost(cluster):
    hashes = await grow(cluster, range(3))
    await cluster.call(JOURNAL, "DEL", JOURNAL.shard.key(positions.CONSUMER.name).text)
    await grow(cluster, range(4))
    assert [one.at for one in await entered(cluster)] == [0, 1, 2, 3]
    assert await positions.find(cluster.context, [hashes[2], "0" * 64]) == {hashes[2]: 2}


async def test_a_member_that_cannot_be_read_holds_up_no_other(cluster):
    await cluster.context.database.call(SHARDS[3], "ZADD", SHARDS[3].index(outbox.INDEX), 0, "0 what {}")
    await grow(cluster, [7])
    assert ([one.at for one in await entered(cluster)], await waiting(cluster)) == ([7], 1)
    await rebuild(cluster.node().database, FEATURES)
    assert await waiting(cluster) == 0


async def test_rebuild_puts_back_only_the_outcomes_that_the_journal_lacks(cluster):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    first = await cluster.race(ann, bob)
    await cluster.journal()
    second = await cluster.race(ann, bob)
    await drop_outboxes(cluster)
    assert (await rebuild(cluster.node().database, FEATURES)).failures == {}
    assert await waiting(cluster) == 1
    await cluster.journal()
    assert [one.table for one in await entered(cluster)] == [first, second]
    again = await rebuild(cluster.node().database, FEATURES)
    assert (again.written, again.removed) == (0, 0)


async def test_games_from_before_the_journal_enter_in_the_order_of_their_ends(cluster, folder):
    tables = await races(cluster, 6)
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    await cluster.archive()
    await drop_outboxes(cluster)
    assert await migrate(cluster.worker(), MIGRATIONS) == ["the journal"]
    assert [(one.table, one.listed) for one in await entered(cluster)] == [
        (table, number % 2 == 0) for number, table in enumerate(tables)
    ]
    assert await migrate(cluster.worker(), MIGRATIONS) == []


async def test_a_backfill_that_was_cut_short_adds_only_the_rest(cluster):
    tables = await races(cluster, 3)
    befall(doomed := cluster.worker(), JOURNAL.type, lambda append: append())  # which creates the journal
    befall(doomed, JOURNAL.type, lost_reply)
    with pytest.raises(Unavailable):
        await cluster.journal(doomed)
    assert not await reading.is_backfilled(cluster.context)
    await cluster.journal()
    assert [one.table for one in await entered(cluster)] == tables


async def test_a_backfill_passes_over_a_table_that_cannot_be_read(cluster):
    tables = await races(cluster, 3)
    await drop_outboxes(cluster)
    await cluster.call(stream := TABLES.stream(tables[1]), "SET", stream.key, "no stream")
    await cluster.journal()
    assert [one.table for one in await entered(cluster)] == [tables[0], tables[2]]
