import asyncio
import dataclasses

import pytest
from structlog.testing import capture_logs

from engine.messages import OPERATOR, Lane, Order
from engine.table.commands import Leave
from engine.table.events import GameSettled, GameStarted, TurnTimedOut
from engine.wallet.commands import Ban
from events.redis.keys import SHARDS, Stream
from events.store import due
from events.store.due import Lease
from services.api import heartbeat
from services.features.registry import WORK
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.work.dispatcher import Dispatcher
from services.platform.work.due_work import DueWork
from services.platform.work.kinds import Routine
from services.platform.work.runners import QueueRunner, RoutineRunner
from tests.services.cluster import befall, lost_reply, lost_request, running, settling


async def leased(cluster, stream, lane):
    """A lease on this entry, as a dispatcher would leave it."""
    lease = Lease(stream.shard, lane, stream.name, await cluster.now(stream) + due.LEASE_MS)
    await cluster.call(stream, "ZADD", stream.shard.due(lane), lease.ends_at, stream.name)
    return lease


def dispatching(worker, enqueue=None):
    """With no queue, the worker runs each job itself."""

    async def run_at_once(job):
        await runner.run_job(job)

    runner = QueueRunner(DueWork(worker, WORK), tuple(Lane), enqueue or run_at_once)
    return Dispatcher(worker, runner).run()


async def test_a_job_run_many_times_pays_once_and_deals_once(cluster):
    stream = await settling(cluster, pause_ms=0)
    for _ in range(2):
        await asyncio.gather(*(cluster.work(stream, Lane.CHORE) for _ in range(3)))
    assert len(await cluster.events(stream, GameSettled)) == 1
    assert len(await cluster.events(stream, GameStarted)) == 2
    assert await cluster.due_at(stream, Lane.CHORE) is None
    assert await cluster.in_transit() == 0


@pytest.mark.parametrize("mishap", [lost_request, lost_reply])
async def test_a_payout_cut_short_is_made_once_and_the_next_deal_waits(cluster, mishap):
    stream, worker = await settling(cluster), cluster.worker()
    befall(worker, "table", mishap)
    for _ in range(2):
        await cluster.work(stream, Lane.CHORE, worker)
    [settled] = await cluster.events(stream, GameSettled)
    assert (await cluster.state(stream.id)).status == "waiting"
    assert await cluster.due_at(stream, Lane.CHORE) == settled.next_deal_at
    assert await cluster.in_transit() == 0


async def test_the_job_that_settles_a_game_sends_its_leavers_stacks_home(cluster):
    table, people = await cluster.seated("Ann", "Bob")
    for person in people:
        await submit(cluster.context, table, person, Leave())
    await cluster.work(TABLES.stream(table), Lane.CHORE)
    state = await cluster.state(table)
    assert (state.seats, state.outbox) == ({}, {})
    assert await cluster.in_transit() == 0


async def test_a_failing_stream_backs_off_alone_and_ever_further_up_to_a_minute(cluster):
    broken, sound = await settling(cluster), await settling(cluster, "Cy", "Di")
    await cluster.forge(broken, "from_the_future", {})
    due_work, backoffs_s = DueWork(cluster.worker(), WORK), []
    for _ in range(8):
        leases = [await leased(cluster, stream, Lane.CHORE) for stream in (broken, sound)]
        with capture_logs() as logged:
            await due_work.run(leases)
        assert [line["event"] for line in logged if line["log_level"] == "error"] == ["stream_failed"]
        backoffs_s.append((await cluster.due_at(broken, Lane.CHORE) - leases[0].ends_at) / 1000)
        [settled] = await cluster.events(sound, GameSettled)
        assert await cluster.due_at(sound, Lane.CHORE) == settled.next_deal_at
    assert backoffs_s == [1, 2, 4, 8, 16, 32, 60, 60]


async def test_a_failure_backs_off_in_a_lane_that_two_features_share(cluster):
    table, [ann] = await cluster.seated("Ann")
    await cluster.forge(TABLES.stream(table), "from_the_future", {})
    await orders.to_wallet(cluster.context, ann.id, Order(OPERATOR, Ban()))
    lease = await leased(cluster, stream := WALLETS.stream(ann.id), Lane.CHORE)
    await DueWork(cluster.worker(), WORK).run([lease])
    assert await cluster.due_at(stream, Lane.CHORE) == lease.ends_at + 1000


async def test_a_stream_whose_key_holds_something_else_backs_off_too(cluster):
    stream, worker = await settling(cluster), cluster.worker()
    await worker.database.call(stream.shard, "SET", stream.key, "no stream")
    lease = await leased(cluster, stream, Lane.CHORE)
    await DueWork(worker, WORK).run([lease])
    assert await cluster.due_at(stream, Lane.CHORE) == lease.ends_at + 1000


@pytest.mark.parametrize("name", ["table:gone", "wallet:gone"])
async def test_the_entry_of_a_stream_that_is_gone_is_dropped(cluster, name):
    stream = Stream.named(name)
    await DueWork(cluster.worker(), WORK).run([await leased(cluster, stream, Lane.TRANSFER)])
    assert await cluster.due_at(stream, Lane.TRANSFER) is None


async def test_a_lost_job_is_dispatched_again(cluster, monkeypatch):
    monkeypatch.setattr(due, "LEASE_MS", 100)
    stream, worker, jobs = await settling(cluster), cluster.worker(), asyncio.Queue()
    async with running(dispatching(worker, jobs.put)):
        [lost], [again] = await jobs.get(), await jobs.get()
    assert (lost.name, lost.lane) == (again.name, again.lane) == (stream.name, Lane.CHORE)
    assert again.ends_at >= lost.ends_at + 100
    await DueWork(worker, WORK).run([again])
    assert len(await cluster.events(stream, GameSettled)) == 1


async def test_two_workers_play_a_silent_table_out_and_send_every_stack_home(cluster):
    node, workers = cluster.node(), [cluster.worker(), cluster.worker()]
    dispatchers = [dispatching(worker) for worker in workers]
    feeds = [context.pubsub.run() for context in (node, *workers)]
    async with running(heartbeat.beat(node), *feeds, *dispatchers):
        table, _ = await cluster.seated("Ann", "Bob", turn_ms=100, pause_ms=0, max_timeouts=2)
        while (state := await cluster.state(table)).seats or state.outbox:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    stream = TABLES.stream(table)
    records = [stored.public async for stored in node.reader.records(stream, 1, state.seq)]
    fired_at = [record.at for record in records if record.type == TurnTimedOut.TYPE]
    deadlines = [event.deadline for event in await cluster.events(stream, TurnTimedOut)]
    assert len(deadlines) == 4
    assert all(at >= deadline for at, deadline in zip(fired_at, deadlines, strict=True))
    assert len(await cluster.events(stream, GameSettled)) == 2
    assert await cluster.in_transit() == 0


async def test_a_routine_runs_in_one_worker_at_a_time_and_goes_on_after_redis_is_emptied(cluster):
    runs, inside = asyncio.Queue(), []

    async def handle(worker):
        inside.append(worker)
        await asyncio.sleep(0.01)
        runs.put_nowait(len(inside))
        inside.pop()

    routine, workers = Routine("tidying", SHARDS[3], 20, handle), [cluster.worker() for _ in range(3)]
    async with running(*(Dispatcher(worker, RoutineRunner(worker, routine)).run() for worker in workers)):
        assert [await runs.get() for _ in range(3)] == [1] * 3
        await cluster.context.database.call(SHARDS[3], "FLUSHALL")
        for _ in range(4):
            await runs.get()


async def test_a_routine_that_outlasts_its_lease_keeps_it(cluster):
    shard, ends = SHARDS[3], []
    lease = await due.claim(cluster.context.database, shard, "tidying", "routine:tidying", due.LEASE_MS)

    async def handle(context):
        while not ends or ends[-1] == lease.ends_at:
            await asyncio.sleep(0.05)
            ends.append(float(await context.database.call(shard, "ZSCORE", shard.due("tidying"), lease.name)))

    async with asyncio.timeout(30):
        await Routine("tidying", shard, 20, handle).run(cluster.worker(), lease, "tidying")
    assert ends[-1] > lease.ends_at


async def test_two_features_cannot_both_declare_the_same_routine(cluster):
    routine = next(work for work in WORK if isinstance(work, Routine))
    with pytest.raises(ValueError, match="two features declare work for a routine"):
        DueWork(cluster.worker(), [*WORK, dataclasses.replace(routine)])
