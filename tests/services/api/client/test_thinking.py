"""The order in which a bot thinks about its tables. Time passes only as the strategy takes it."""

import asyncio
from collections import Counter
from types import SimpleNamespace

import pytest
from croupier_client import thinking
from croupier_client.thinking import StrategyRunner

pytestmark = pytest.mark.anyio

THINKING_MS, DAY_MS = 2000, 86_400_000


class Room:
    """Tables whose opponents answer at once, so that the bot always has a move to make at each."""

    def __init__(self):
        self.now, self.served, self.late = 0, [], set()
        self.thinking_ms = THINKING_MS
        self.runner = StrategyRunner(self.choose)

    def choose(self, view):
        self.now += self.thinking_ms
        self.served.append(view["id"])
        if self.now > (view["seats"][0]["deadline"] or self.now):
            self.late.add(view["id"])
        return {"type": "ready"}

    def view(self, id, opponent, turn_ms):
        own = {"seat": 0, "player": "bot", "deadline": turn_ms and self.now + turn_ms}
        seats = [own, {"seat": 1, "player": opponent}]
        return {"id": id, "now": self.now, "seats": seats, "invited": None, "you": {"seat": 0}, "to_act": [0]}

    def table(self, *terms):
        return SimpleNamespace(view=self.view(*terms))

    async def play(self, tables, moves=200):
        async def keep_moving(terms):
            while len(self.served) < moves:
                await self.runner.move(self.table(*terms))

        await asyncio.gather(*map(keep_moving, tables))
        return Counter(self.served[:moves])


@pytest.fixture
def room(monkeypatch):
    async def think_in_the_loop(view):  # on a thread, it would race with the tables that read the time
        await asyncio.sleep(0)
        return room.choose(view)

    room = Room()
    monkeypatch.setattr(thinking, "monotonic", lambda: room.now / 1000)
    monkeypatch.setattr(
        room.runner, "_on_a_thread", lambda view: asyncio.create_task(think_in_the_loop(view))
    )
    return room


async def test_the_earliest_deadline_is_served_first(room):
    clocks = {"busy": DAY_MS, "untimed": None, "day": DAY_MS, "ten": 10_000, "minute": 60_000}
    await asyncio.gather(*(room.runner.move(room.table(id, id, ms)) for id, ms in clocks.items()))
    assert room.served == ["busy", "ten", "minute", "day", "untimed"]


@pytest.mark.parametrize("slow_opponents", ["abcdefg", "aaaaaaa", "zzzzzzz", "zaabbcc"])
async def test_seven_games_at_a_day_a_move_never_cost_a_fast_game_its_turn(room, slow_opponents):
    slow = [(f"slow {number}", opponent, DAY_MS) for number, opponent in enumerate(slow_opponents)]
    served = await room.play([*slow, ("fast", "z", 10_000)])
    assert (room.late, len(served)) == (set(), 8)


@pytest.mark.parametrize("slow_ms", [DAY_MS, 300_000, None])
async def test_slow_games_never_cost_one_opponents_two_fast_games_a_turn(room, slow_ms):
    room.thinking_ms = 2600
    slow = [(f"slow {number}", opponent, slow_ms) for number, opponent in enumerate("bbccdd")]
    served = await room.play([*slow, ("fast", "ann", 10_000), ("also fast", "ann", 10_000)])
    assert (room.late, len(served)) == (set(), 8)


@pytest.mark.parametrize("turn_ms", [DAY_MS, None])
async def test_fast_games_never_starve_a_slow_one(room, turn_ms):
    await room.play([*((name, name, 30_000) for name in "abcd"), ("slow", "e", turn_ms)])
    assert all("slow" in room.served[start : start + 8] for start in range(190))
    assert room.late == set()


async def test_a_short_clock_does_not_buy_an_opponent_all_the_thinking(room):
    greedy = [(f"greedy {number}", "a", 1000) for number in range(2)]
    served = await room.play([*greedy, ("one", "b", 10_000), ("other", "c", 10_000)])
    assert not room.late & {"one", "other"}
    assert served["one"] + served["other"] >= 90


async def test_no_time_is_spent_on_a_turn_that_passed_or_a_table_that_was_left(room):
    tables = [room.table(id, id, 10_000) for id in ("busy", "timed out", "left", "last")]
    moves = [asyncio.create_task(room.runner.move(table)) for table in tables]
    await asyncio.sleep(0)
    tables[1].view = tables[1].view | {"to_act": [1]}
    moves[2].cancel()
    await asyncio.wait(moves)
    assert (room.served, moves[1].result()) == (["busy", "last"], None)


async def test_a_strategy_that_fails_at_one_table_goes_on_to_the_next():
    runner = StrategyRunner(lambda view: {"type": "ready", "share": 1 / view["id"]})
    tables = [Room().table(id, "a", None) for id in (0, 1)]
    failed, (move, _) = await asyncio.gather(*map(runner.move, tables), return_exceptions=True)
    assert (type(failed), move["share"]) == (ZeroDivisionError, 1)
