"""No one opponent can have all of a bot's tables, or all of its ISK."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from croupier_client import AsyncClient, Bot
from croupier_client.shares import Shares

from tests.end_to_end.play import GAME
from tests.processes import eventually

pytestmark = pytest.mark.anyio

DAY_MS = 86_400_000


@pytest.fixture
def robot(anyone):
    return anyone.register()


@asynccontextmanager
async def serving(robot, **limits):
    async def think_for_ever(view):
        await asyncio.Event().wait()

    async with AsyncClient(robot.url, robot.token) as client:
        task = asyncio.create_task(Bot(client, think_for_ever, **limits).serve())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])


def offer(player, robot, buy_in, game=GAME, **options):
    settings = {"game": game, "turn_ms": None, "options": options, "reveal_ms": 100}
    return player.post("/v1/challenges", {"name": robot.name, "settings": settings, "buy_in": buy_in})["id"]


async def answer(player, challenge):
    """Waits for the bot's answer. Returns the table, or None if the bot declined."""

    def answered():
        found = player.get(f"/v1/challenges/{challenge}")
        return (found["table"] or found["status"] == "declined") and found

    return (await asyncio.to_thread(eventually, answered))["table"]


async def test_an_opponent_gets_a_quarter_of_the_tables_even_across_a_restart(robot, ann, bob):
    async with serving(robot):
        assert [bool(await answer(ann, offer(ann, robot, 100))) for _ in range(3)] == [True, True, False]
    waiting = [(player, offer(player, robot, 100)) for player in (ann, bob)]
    async with serving(robot):
        assert [bool(await answer(*one)) for one in waiting] == [False, True]


async def test_what_is_at_stake_counts_towards_an_opponents_share_of_the_isk(robot, ann, bob):
    async with serving(robot, tables_each=8):
        answers = [await answer(player, offer(player, robot, 1000)) for player in (ann, ann, ann, bob)]
    assert list(map(bool, answers)) == [True, True, False, True]


async def test_an_opponent_who_has_won_their_share_is_declined_for_a_day(robot, ann, bob):
    challenge = offer(ann, robot, 2000, "vidrasso", stake=2000)
    table = robot.post(f"/v1/challenges/{challenge}/accept", {})["table"]
    robot.wait_for(table, status="playing")
    robot.send(table, "leave")
    now = robot.wait_for(table, lambda view: view["you"] is None)["now"]
    eventually(lambda: robot.get("/v1/me")["balance"] == 8000)
    async with serving(robot):
        assert [bool(await answer(one, offer(one, robot, 100))) for one in (ann, bob)] == [False, True]
    async with AsyncClient(robot.url, robot.token) as client:
        shares = Shares(client, tables_each=2, isk_share=0.2)
        declined = [await shares.why_not(ann.id, [], at) for at in (now, now + 1, now + DAY_MS + 1)]
        assert list(map(bool, declined)) == [True, True, False]
        assert await Shares(client, tables_each=2, isk_share=1).why_not(ann.id, [], now) is None


@pytest.mark.parametrize("limits", [{"tables_each": 0}, {"isk_share": 0}, {"isk_share": 20}])
def test_a_share_that_makes_no_sense_is_refused(limits):
    with pytest.raises(ValueError, match=next(iter(limits))):
        Bot(None, print, **limits)
