"""Workers share the shards out, take over from one another, and don't need to poll for announced work."""

import asyncio

import pytest

from engine.messages import Lane
from events.redis.keys import SHARDS
from events.store import channels, due
from events.store.documents import Document
from services.features.journal.feature import FEATURE as JOURNAL
from services.platform.commit.journal import JOURNAL as JOURNAL_STREAM
from services.platform.work import kinds, roster
from services.platform.work.dispatcher import Dispatcher
from services.platform.work.due_work import DueWork
from services.platform.work.kinds import Routine
from services.platform.work.roster import Assignment, Roster
from services.platform.work.runners import QueueRunner, RoutineRunner
from tests.services.cluster import running, settling
from tests.services.features.journal.outcomes import entered

HOUR_S = 3600


async def until(check):
    while not check():  # noqa: ASYNC110
        await asyncio.sleep(0.01)


def assigned(*shards):
    (assignment := Assignment()).change_to(shards)
    return assignment


@pytest.fixture
def _quick_roster(monkeypatch):
    monkeypatch.setattr(roster, "_EVERY_S", 0.02)
    monkeypatch.setattr(roster, "_SILENT_S", 0.3)
    monkeypatch.setattr(roster, "_TELL_CHILD_EVERY_S", 0.1)


@pytest.mark.usefixtures("_quick_roster")
async def test_the_shards_are_shared_among_the_workers_that_are_alive_and_keep_up(cluster):
    shares, fit = {name: Assignment() for name in "abcd"}, set("abcd")
    places = {name: Roster(cluster.worker(), name, share) for name, share in shares.items()}
    runs = {
        name: asyncio.create_task(place.run(lambda name=name: name in fit)) for name, place in places.items()
    }
    roster.follow_parent(child := cluster.worker(), "b", childs_share := Assignment())

    async def shared_among(names):
        wanted = [set(SHARDS[place :: len(names)]) for place in range(len(names))]
        await until(lambda: [shares[name].shards for name in names] == wanted)
        await until(lambda: childs_share.shards == shares["b"].shards)

    async def all_runs():
        await asyncio.gather(*runs.values(), return_exceptions=True)

    async with running(all_runs(), child.pubsub.run()):
        await shared_among("abcd")
        runs["a"].cancel()
        await shared_among("bcd")
        await places["d"].leave()
        await shared_among("bc")
        fit.remove("b")
        await shared_among("c")
        await until(lambda: not shares["b"].shards)
        fit.add("b")
        await shared_among("bc")
        fit.clear()
        await until(lambda: shares["b"].shards == shares["c"].shards == set(SHARDS))


def dispatching(worker, assignment, jobs, poll_every_s):
    runner = QueueRunner(DueWork(worker, []), [Lane.CHORE, Lane.TRANSFER], jobs.put)
    runner.poll_every_s = poll_every_s
    return Dispatcher(worker, runner, assignment).run()


async def test_a_worker_takes_from_anothers_shard_only_what_is_long_overdue(cluster):
    call, now, jobs = cluster.context.database.call, await cluster.context.now(), asyncio.Queue()
    for shard, name, at in (0, "own", now), (1, "overdue", now - 60_000), (1, "not yet", now + 60_000):
        await call(SHARDS[shard], "ZADD", SHARDS[shard].due(Lane.CHORE), at, name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(due, "LEASE_MS", 30_000)
        await call(SHARDS[2], "ZADD", SHARDS[2].due(Lane.CHORE), now, "late")
        async with running(dispatching(cluster.worker(), assignment := assigned(SHARDS[0]), jobs, HOUR_S)):
            assert [lease.name for lease in await jobs.get()] == ["own", "overdue"]
            assignment.change_to(SHARDS)
            assert [lease.name for lease in await jobs.get()] == ["late"]


async def test_a_worker_that_never_polls_hears_of_a_streams_work_and_of_a_documents(cluster):
    worker, jobs = cluster.worker(), asyncio.Queue()
    async with running(worker.pubsub.run()):
        await until(lambda: worker.pubsub.is_listening(SHARDS[0]))
        async with running(dispatching(worker, Assignment(), jobs, HOUR_S)):
            stream = await settling(cluster)
            while stream.name not in [lease.name for lease in await jobs.get()]:
                pass
            key = next(shard for shard in SHARDS if shard != stream.shard).key("note:1")
            await Document(cluster.context.database, key, int, 0, lane=Lane.TRANSFER, due_at=int).update(
                lambda _: 1
            )
            while "note:1" not in [lease.name for lease in await jobs.get()]:
                pass


async def test_a_routine_rests_until_it_is_woken_and_runs_on_while_it_has_more_to_do(cluster):
    worker, shard, more, runs = cluster.worker(), SHARDS[3], [], asyncio.Queue()

    async def handle(_):
        runs.put_nowait(len(more))
        return bool(more) and more.pop()

    async def next_run_in_ms():
        due_at = await worker.database.call(shard, "ZSCORE", shard.due("tidying"), "routine:tidying")
        return float(due_at) - await worker.now()

    runner = RoutineRunner(worker, Routine("tidying", shard, 10, handle, [channel := shard.key("tidy").text]))
    async with running(worker.pubsub.run(), Dispatcher(worker, runner).run()):
        await runs.get()
        while await next_run_in_ms() < 10_000:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        more += True, True
        await channels.announce(worker.database, shard, channel)
        while await runs.get() != 2:
            pass
        assert [await runs.get(), await runs.get()] == [1, 0]


async def test_a_worker_that_takes_a_routine_over_runs_it_at_once(cluster, monkeypatch):
    """An announcement that reached only the worker that died must not leave the routine resting."""
    monkeypatch.setattr(kinds, "IDLE_EVERY_MS", HOUR_S * 1000)
    worker, shard, runs = cluster.worker(), SHARDS[3], asyncio.Queue()
    routine = Routine("tidying", shard, 10, runs.put, [shard.key("tidy").text])
    resting = (shard, "ZCOUNT", shard.due("tidying"), await worker.now() + 60_000, "+inf")
    async with running(worker.pubsub.run()):
        await until(lambda: worker.pubsub.is_listening(shard))
        async with running(Dispatcher(worker, RoutineRunner(worker, routine), share := assigned()).run()):
            await runs.get()
            while not await worker.database.call(*resting):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            share.change_to([shard])
            await runs.get()


async def test_a_settled_game_wakes_the_journal(cluster, monkeypatch):
    monkeypatch.setattr(kinds, "IDLE_EVERY_MS", HOUR_S * 1000)
    worker, [routine] = cluster.worker(), JOURNAL.work
    await cluster.journal()
    stream, call = await settling(cluster), worker.database.call
    async with running(worker.pubsub.run(), Dispatcher(worker, RoutineRunner(worker, routine)).run()):
        resting = (
            routine.shard,
            "ZCOUNT",
            routine.shard.due(routine.lane),
            await worker.now() + 60_000,
            "+inf",
        )
        while not await call(*resting):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await cluster.work(stream, Lane.CHORE)
        while not await call(JOURNAL_STREAM.shard, "XLEN", JOURNAL_STREAM.key) > 1:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    assert [entry.table for entry in await entered(cluster)] == [stream.id]
