"""An address queues only behind itself. These count steps of the event loop, not time."""

import asyncio
from unittest.mock import AsyncMock, Mock

import pytest

from engine.videtwolle.messages import Ready
from events.store.pacing import Mutex, pace, reserve
from services.platform.commit import loading, usage
from services.platform.errors import TooMany
from services.platform.limits import time_slices, write_budget
from services.platform.limits.fair_share import (
    LARGEST_PUSH_BYTES,
    SLOTS,
    STARTS_PER_ROUND,
    Job,
    Share,
)
from services.platform.limits.offloading import FairQueue
from services.platform.limits.quota import Quota
from services.platform.limits.rates import RateLimit
from tests.processes import PATIENCE_S

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def _one_step_to_a_slice(monkeypatch):
    monkeypatch.setattr(time_slices, "_SLICE_S", 0)


async def costly(share, name, steps, done):
    with Job(share):
        for _ in range(steps):
            await pace()
            done.append(name)


async def test_a_flood_begins_a_few_at_a_time_and_another_address_at_once():
    flooder, neighbour, begun = Share(), Share(), []

    async def request(share):
        await share.starts.take_one()
        begun.append(share)

    await asyncio.gather(*map(request, [flooder] * 1000 + [neighbour]))
    assert (begun.index(neighbour), len(begun)) == (STARTS_PER_ROUND, 1001)


async def test_a_short_job_passes_the_long_ones_of_its_own_address():
    share, done = Share(), []
    await asyncio.gather(
        *(costly(share, name, steps, done) for name, steps in [("long", 50)] * 3 + [("short", 2)])
    )
    assert done[:8].count("short") == 2


@pytest.mark.parametrize("slice_s", [0, 60])
async def test_a_task_that_waits_for_redis_holds_up_no_other_task_of_its_job(monkeypatch, slice_s):
    monkeypatch.setattr(time_slices, "_SLICE_S", slice_s)
    monkeypatch.setattr(time_slices, "_SLICE_EXPIRES_S", 3600)
    all_have_asked = asyncio.Barrier(16)

    async def read():
        await pace()
        await all_have_asked.wait()

    with Job(Share()):
        await asyncio.wait_for(asyncio.gather(*(read() for _ in range(16))), PATIENCE_S)
    assert all_have_asked.n_waiting == 0


async def test_only_a_few_jobs_of_an_address_are_in_progress_and_another_address_waits_for_none():
    flooder, released, begun, done = Share(), asyncio.Event(), [], []

    async def stalled():
        with Job(flooder):
            await pace()
            begun.append(None)
            await released.wait()

    flood = asyncio.gather(*(stalled() for _ in range(SLOTS + 5)))
    while len(begun) < SLOTS:  # a slice expires, or the first would hold up the rest
        await costly(Share(), "neighbour", 1, done)
    await costly(Share(), "neighbour", 100, done)
    assert (len(begun), flooder.waiting_for_slots) == (SLOTS, 5)
    released.set()
    await flood


async def test_jobs_that_are_cancelled_at_any_point_leave_every_slot_free():
    share, done = Share(), []
    for rounds in range(12):
        jobs = [asyncio.create_task(costly(share, "doomed", 99, done)) for _ in range(2 * SLOTS)]
        for _ in range(rounds):
            await asyncio.sleep(0)
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)
    everyone = asyncio.Barrier(SLOTS)

    async def meet():
        with Job(share):
            await pace()
            await everyone.wait()

    await asyncio.gather(*(meet() for _ in range(SLOTS)))
    assert share.waiting_for_slots == 0


async def test_pushes_to_one_address_are_bounded_in_each_round():
    share = Share()
    assert not share.may_push(LARGEST_PUSH_BYTES + 1)
    assert 50 < sum(share.may_push(3000) for _ in range(2000)) < 100
    await asyncio.sleep(0)
    assert share.may_push(3000)


async def test_a_queue_serves_addresses_in_turn_and_refuses_when_it_is_full():
    queue, served = FairQueue("jobs", most_per_address=5, most=7), []

    async def job(address):
        try:
            async with queue.served(address):
                await asyncio.sleep(0)
                served.append(address)
        except TooMany:
            return address
        return None

    refused = await asyncio.gather(*map(job, "aaaaaabcd"))
    assert ("".join(served), "".join(filter(None, refused))) == ("abcaaaa", "ad")
    assert await job("a") is None


async def test_a_command_or_page_has_a_slot_though_downloads_hold_all_the_others():
    share, done = Share(), []
    downloads = [Job(share) for _ in range(SLOTS)]
    for download in downloads:
        await download.reserve()
    another = asyncio.create_task(costly(share, "download", 1, done))
    with Job(share, is_urgent=True):
        await pace()
    assert done == []
    downloads[0].finish()
    await another


async def test_long_folds_of_one_table_never_wait_for_each_other_in_a_circle(cluster, monkeypatch):
    monkeypatch.setattr(loading, "_HELD_BYTES", 0)  # so that one commit makes a fold long
    table, _ = await cluster.seated("Ann", "Bob")
    share, seq = Share(), (await cluster.state(table)).seq

    async def view(has_read_already):
        with Job(share):
            if has_read_already:
                await pace()
            return (await cluster.context.tables.at(table, seq)).head.seq

    views = asyncio.gather(view(False), *(view(True) for _ in range(2 * SLOTS)))
    assert set(await asyncio.wait_for(views, PATIENCE_S)) == {seq}


async def test_moves_past_their_budget_wait_and_are_refused_only_if_the_wait_is_long(monkeypatch):
    waits = []
    monkeypatch.setattr(write_budget, "asyncio", Mock(sleep=AsyncMock(side_effect=waits.append)))
    monkeypatch.setattr("services.platform.limits.rates.monotonic", lambda: 100.0)
    limit = RateLimit("moves", player=write_budget.MOVE_BYTES.player, address=write_budget.MOVE_BYTES.address)
    monkeypatch.setattr(write_budget, "MOVE_BYTES", limit)
    rate = limit.address

    async def move():
        bill = write_budget.Bill(Quota("home", Share()), "neighbour", Ready())
        await bill.wait_if_overdrawn()
        with bill:
            usage.charge(rate.per_s - 1)

    limit.overdraw("bots", "home", rate.burst)
    for _ in range(11):
        await move()
    assert waits == pytest.approx(range(1, 11), rel=0.001)
    with pytest.raises(TooMany):
        await move()


@pytest.mark.parametrize("paced", [False, True])
async def test_a_mutexs_holder_never_waits_for_a_slot_that_its_waiters_have(paced):
    share, mutex, done = Share(), Mutex(paced=paced), []

    async def job(has_a_slot):
        with Job(share):
            if has_a_slot:
                await reserve()
            async with mutex:
                for _ in range(2 * SLOTS):  # time for the others to take every slot
                    await asyncio.sleep(0)
                await pace()
                done.append(has_a_slot)

    await asyncio.wait_for(asyncio.gather(job(False), *(job(True) for _ in range(2 * SLOTS))), PATIENCE_S)
    assert len(done) == 2 * SLOTS + 1
