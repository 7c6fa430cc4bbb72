from itertools import count, islice

from events.redis.keys import SHARDS, Stream
from events.store import due
from events.store.due import LEASE_MS, Lease, Terms
from events.store.writer import Derived
from tests.events.logs import Log, overhearing

HOUR_MS = 3_600_000


async def leased(log, most=9, lease_ms=LEASE_MS):
    terms = Terms(("clock", "chore"), most, lease_ms, heartbeat_lane="clock")
    return (await due.lease(log.database, {log.shard: terms}))[log.shard]


async def test_nothing_is_leased_before_it_is_due(log):
    assert (await leased(log)).next_due_at is None
    at = await log.now() + HOUR_MS
    await log.add(derived=Derived({"chore": at + 1, "clock": at}))
    found = await leased(log)
    assert (found.leases, found.next_due_at, found.called_roll) == ([], at, False)


async def test_a_lease_hides_an_entry_until_it_runs_out(log):
    await log.add(derived=Derived({"chore": (at := await log.now())}))
    first = await leased(log)
    assert first.leases == [Lease(log.shard, "chore", log.stream.name, first.now + LEASE_MS, at)]
    assert await log.due_at("chore") == first.next_due_at == first.now + LEASE_MS
    assert (await leased(log)).leases == []


async def test_an_entry_whose_lease_ran_out_is_leased_again(log):
    await log.add(derived=Derived({"chore": 1}))
    assert [len((await leased(log, lease_ms=0)).leases) for _ in range(2)] == [1, 1]


async def test_the_longest_overdue_go_first_and_the_rest_stay_due(log):
    names = (f"thing:{number}" for number in count())
    neighbours = list(islice((name for name in names if Stream.named(name).shard == log.shard), 3))
    for name, at in zip(neighbours, (30, 10, 20), strict=True):
        await Log(log.database, name).add(derived=Derived({"chore": at}))
    found = await leased(log, most=2)
    assert ([lease.name for lease in found.leases], found.next_due_at) == (neighbours[1:], 30)


async def test_an_append_sets_or_clears_a_leased_entry(log):
    await log.add(derived=Derived({"chore": 1, "clock": 2}))
    await leased(log)
    await log.add(derived=Derived({"chore": 7, "clock": None}))
    assert (await log.due_at("chore"), await log.due_at("clock")) == (7, None)


async def test_postponing_lengthens_a_lease(log):
    await log.add(derived=Derived({"chore": 1}))
    [lease] = (await leased(log)).leases
    await due.postpone(log.database, lease, HOUR_MS)
    assert await log.due_at("chore") == lease.ends_at + HOUR_MS


async def test_postponing_never_undoes_an_append(log):
    await log.add(derived=Derived({"chore": 1}))
    [lease] = (await leased(log)).leases
    for at in (7, None):
        await log.add(derived=Derived({"chore": at}))
        await due.postpone(log.database, lease, HOUR_MS)
        assert await log.due_at("chore") == at


async def test_a_clock_waits_for_a_heartbeat_after_its_deadline_and_calls_the_roll(log):
    deadline = await log.now() - 100
    await log.add(derived=Derived({"clock": deadline, "chore": deadline}))
    await log.call("SET", SHARDS[0].heartbeat, deadline - 1)
    async with overhearing(log, log.shard.roll_call_channel) as calls:
        silent = await leased(log)
        await log.call("SET", SHARDS[0].heartbeat, deadline)
        answered = await leased(log)
    assert ([lease.lane for lease in silent.leases], silent.called_roll) == (["chore"], True)
    assert ([lease.lane for lease in answered.leases], answered.called_roll) == (["clock"], False)
    assert len(calls) == 1


async def test_workers_are_woken_only_for_what_is_due_soon_in_their_lane(log):
    now = await log.now()
    async with overhearing(log, log.shard.due("clock")) as wakes:
        await log.add(derived=Derived({"clock": now + HOUR_MS, "chore": now + 50}))
        await log.add(derived=Derived({"clock": now + 100}))
    assert list(map(int, wakes)) == [now + 100]


async def owed_since(log):
    return (await due.backlog(log.database, log.shard, "chore", await log.now())).oldest.get(log.stream.name)


async def test_work_that_is_done_within_its_lease_is_never_noted_as_owed(log):
    await log.add(derived=Derived({"chore": await log.now()}))
    await leased(log)
    assert (await owed_since(log), await log.call("EXISTS", log.shard.owed("chore"))) == (None, 0)


async def test_late_work_is_owed_from_its_due_time_until_an_append_sets_another(log):
    await log.add(derived=Derived({"chore": 7}))
    [lease] = (await leased(log)).leases
    await due.postpone(log.database, lease, -HOUR_MS)  # so that it has run out
    assert (len((await leased(log)).leases), await owed_since(log)) == (1, 7)

    await log.add(derived=Derived({"chore": await log.now() + HOUR_MS}))
    assert await owed_since(log) is None
    await log.call("ZADD", log.shard.due("chore"), 0, "table:another")
    await leased(log)  # which also clears away the leases that have ended
    assert await log.call("ZUNION", 2, log.shard.owed("chore"), log.shard.leases("chore")) == [
        b"table:another"
    ]


async def test_work_whose_lease_ran_out_is_owed_from_when_that_began(log):
    await log.add(derived=Derived({"chore": 0}))
    first = await leased(log)
    await due.postpone(log.database, first.leases[0], -HOUR_MS)
    await leased(log)
    assert await owed_since(log) == first.now - HOUR_MS


async def test_an_entry_that_an_earlier_release_had_leased_is_leased_again(log):
    await log.call("ZADD", log.shard.due("chore"), await log.now() - 100.5, log.stream.name)
    assert [lease.name for lease in (await leased(log)).leases] == [log.stream.name]
