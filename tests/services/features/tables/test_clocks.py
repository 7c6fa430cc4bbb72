"""Time-outs, as nodes and workers race to them."""

import asyncio

import pytest

from engine.messages import Lane
from engine.table.events import ClockExtended, TurnTaken, TurnTimedOut
from engine.videtwolle.messages import Ready
from events.redis.keys import SHARDS
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from tests.services.cluster import Stall, befall, outcomes, refusal


class Turn:
    """The first turn of a game."""

    @classmethod
    async def of(cls, cluster, turn_ms):
        turn = cls()
        turn.cluster = cluster
        turn.table, people = await cluster.seated("Ann", "Bob", turn_ms=turn_ms)
        turn.stream = TABLES.stream(turn.table)
        [(turn.seat, clock)] = (await cluster.state(turn.table)).dealt.clocks.items()
        turn.mover, turn.deadline = people[turn.seat], clock.deadline
        return turn

    def move(self, node):
        return submit(node, self.table, self.mover, Ready())

    def check(self, worker=None):
        return self.cluster.work(self.stream, Lane.CLOCK, worker)

    async def run_out(self, *, reachable=True):
        await self.cluster.wait_until(self.stream, self.deadline)
        if reachable:
            await self.cluster.context.clock.read(self.stream.shard)

    async def endings(self):
        ended = await self.cluster.events(self.stream, TurnTaken | TurnTimedOut)
        return [type(event) for event in ended if event.seat == self.seat]


async def test_an_early_job_times_nobody_out_and_puts_the_deadline_back(cluster):
    turn = await Turn.of(cluster, 60_000)
    await cluster.call(turn.stream, "ZADD", turn.stream.shard.due(Lane.CLOCK), 0, turn.stream.name)
    await turn.check()
    assert await turn.endings() == []
    assert await cluster.due_at(turn.stream, Lane.CLOCK) == turn.deadline


async def test_a_job_run_twice_times_out_once(cluster):
    turn = await Turn.of(cluster, 300)
    await turn.run_out()
    await asyncio.gather(turn.check(), turn.check())
    assert await cluster.events(turn.stream, TurnTimedOut) == [TurnTimedOut(turn.seat, turn.deadline)]


async def test_a_late_move_loses_with_no_worker_running(cluster):
    turn = await Turn.of(cluster, 100)
    await turn.run_out()
    assert await refusal(turn.move(cluster.node())) == "stale_turn"
    assert await turn.endings() == [TurnTimedOut]


@pytest.mark.parametrize(("first", "ending"), [("move", TurnTaken), ("time-out", TurnTimedOut)])
async def test_of_a_move_and_its_time_out_one_is_in_the_log_and_the_reply_agrees(cluster, first, ending):
    turn = await Turn.of(cluster, 1000)
    node, worker = cluster.node(), cluster.worker()
    stalls = {"move": befall(node, "table", Stall()), "time-out": befall(worker, "table", Stall())}
    tasks = {"move": asyncio.create_task(outcomes(turn.move(node)))}
    await stalls["move"].reached.wait()
    await turn.run_out()
    tasks["time-out"] = asyncio.create_task(turn.check(worker))
    await stalls["time-out"].reached.wait()

    for name in sorted(tasks, key=lambda name: name != first):
        stalls[name].released.set()
        await tasks[name]

    assert await turn.endings() == [ending]
    assert (tasks["move"].result() == ["ok"]) is (ending is TurnTaken)


async def test_a_move_that_stalls_for_seconds_is_judged_afresh(cluster):
    turn, node = await Turn.of(cluster, 1000), cluster.node()

    async def while_others_serve(append):
        for _ in range(7):
            await asyncio.sleep(0.3)
            await cluster.context.clock.read(turn.stream.shard)
        return await append()

    befall(node, "table", while_others_serve)
    assert await refusal(turn.move(node)) == "stale_turn"
    assert await turn.endings() == [TurnTimedOut]


async def test_nobody_is_timed_out_until_a_node_is_heard_from(cluster):
    turn = await Turn.of(cluster, 200)
    await cluster.call(turn.stream, "SET", SHARDS[0].heartbeat, turn.deadline - 1)
    await turn.run_out(reachable=False)
    await turn.check()
    assert await turn.endings() == []
    assert await cluster.due_at(turn.stream, Lane.CLOCK) == turn.deadline

    await turn.run_out()
    await turn.check()
    assert await turn.endings() == [TurnTimedOut]


@pytest.mark.parametrize("worker_first", [False, True])
async def test_an_outage_extends_a_clock_once_and_the_move_counts(cluster, worker_first):
    turn, node = await Turn.of(cluster, 1000), cluster.node()
    await turn.run_out(reachable=False)
    await cluster.call(turn.stream, "SET", SHARDS[0].heartbeat, turn.deadline - 60_000)
    if worker_first:
        await node.clock.read(turn.stream.shard)
        await asyncio.gather(turn.check(), turn.check())
    await turn.move(node)
    [extended] = await cluster.events(turn.stream, ClockExtended)
    assert extended.deadline == extended.gap_to + 1000
    assert await turn.endings() == [TurnTaken]
