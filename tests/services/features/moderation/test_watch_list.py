from engine.messages import Lane
from services.features.moderation import watch_list
from tests.services.cluster import settling

HOUR_MS = 3_600_000


async def test_a_table_is_stuck_from_when_its_payout_is_overdue_until_it_is_made(cluster):
    stream = await settling(cluster, "Ann", "Bob")
    due_at = await cluster.now(stream) - HOUR_MS
    await cluster.call(stream, "ZADD", stream.shard.due(Lane.CHORE), due_at, stream.name)
    [stuck] = (await watch_list.read(cluster.context)).stuck
    assert (stuck.table.id, stuck.table.status) == (stream.id, "settling")
    assert (stuck.lane, stuck.since) == (Lane.CHORE, due_at)

    await cluster.work(stream, Lane.CHORE)
    assert (await watch_list.read(cluster.context)).stuck == []


async def test_a_table_that_cannot_be_read_is_listed_with_the_reason(cluster):
    stream = await settling(cluster, "Ann", "Bob")
    due_at = await cluster.now(stream) - HOUR_MS
    await cluster.call(stream, "ZADD", stream.shard.due(Lane.CHORE), due_at, stream.name)
    await cluster.call(stream, "DEL", stream.key)
    [stuck] = (await watch_list.read(cluster.node())).stuck
    assert (stuck.table.id, stuck.table.fault) == (stream.id, "There is no such table.")
