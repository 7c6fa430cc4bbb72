"""Ratings follow from the logs alone, whoever works them out and whenever."""

import asyncio

import pytest
from openskill.models import PlackettLuce

from engine.table.commands import Leave, Sit
from events.redis.keys import SHARDS
from events.store import ratings as store
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from events.store.ratings import Subject
from events.store.reader import StreamReader
from services.actions.tables import submit
from services.projections import rated_games, ratings
from services.projections.rebuild import rebuild


@pytest.fixture(autouse=True)
def _no_lag(monkeypatch):
    monkeypatch.setattr(rated_games, "SETTLED_AFTER_MS", -1000)


async def concede(cluster, loser, winner, rated=True):
    table = await cluster.table(loser, rated=rated)
    for person, command in (loser, Sit(10)), (winner, Sit(10)), (loser, Leave()):
        await submit(cluster.context, table, person, command)
    await cluster.finish_game(table, [winner])
    await asyncio.sleep(0.002)  # so that games end in the order of the test


async def rate(cluster):
    database = cluster.worker().database
    while await ratings.advance(database, StreamReader(database)):
        pass


async def skills(cluster, *people):
    found = await ratings.skills(cluster.context.database, [Subject("videtwolle", one.id) for one in people])
    return list(found.values())


@pytest.fixture
async def club(cluster):
    """Three players, after nine rated games in several shards."""
    people = [await cluster.player(name) for name in ("Ann", "Bob", "Cat")]
    for loser, winner in GAMES:
        await concede(cluster, people[loser], people[winner])
    return people


GAMES = [(1, 0), (2, 0), (0, 1), (1, 0), (2, 1), (1, 0), (0, 2), (1, 0), (1, 0)]


async def test_they_are_openskills_in_the_order_that_games_ended(cluster, club, monkeypatch):
    monkeypatch.setattr(ratings, "_BATCH", 2)
    await concede(cluster, club[0], club[2], rated=False)
    await asyncio.gather(rate(cluster), rate(cluster), rate(cluster))
    model = PlackettLuce()
    expected = [model.rating() for _ in club]
    for loser, winner in GAMES:
        [expected[winner]], [expected[loser]] = model.rate([[expected[winner]], [expected[loser]]])
    found = await skills(cluster, *club)
    assert [one.mu for one in found] == pytest.approx([one.mu for one in expected])
    assert [(one.wins, one.losses, len(one.history)) for one in found] == [(6, 2, 8), (2, 5, 7), (1, 2, 3)]
    assert await store.leaders(cluster.context.database, "videtwolle", 0, 9) == [club[0].id, club[1].id]


async def test_a_game_waits_until_no_earlier_one_can_turn_up(cluster, monkeypatch):
    monkeypatch.setattr(rated_games, "SETTLED_AFTER_MS", 3_600_000)
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    await concede(cluster, ann, bob)
    await rate(cluster)
    assert [one.games for one in await skills(cluster, ann, bob)] == [0, 0]


async def test_rebuild_gives_the_same_figures_from_the_archive(cluster, club, folder, shared_redis):
    database = cluster.context.database
    await rate(cluster)
    before = await store.everything(database)
    await writer.attach(database, ObjectStore(folder.url))
    await cluster.archive()
    with shared_redis.client() as redis:
        redis.delete(*(key for key in redis.scan_iter(count=1000) if b":log:" not in key))
    assert (await rebuild(cluster.node().database, archive_url=folder.url)).failures == {}
    assert (await store.everything(database), len(before)) == (before, 3)
    again = await rebuild(cluster.node().database)
    assert (again.written, again.removed) == (0, 0)


async def test_rebuild_mends_a_rating_and_a_leaderboard_that_were_changed(cluster, club):
    database, shard = cluster.context.database, SHARDS[0]
    await rate(cluster)
    before = await store.everything(database)
    await database.call(shard, "HSET", shard.ratings, f"videtwolle:{club[2].id}", "[99,1]")
    await database.call(shard, "ZADD", shard.leaderboard("videtwolle"), 9999, "nobody")
    await rebuild(cluster.node().database)
    assert await store.everything(database) == before


async def test_a_checkpoint_that_has_passed_a_game_by_is_noticed(cluster, club):
    database = cluster.context.database
    await rate(cluster)
    assert await ratings.is_in_step(database)
    [first] = await rated_games.after(database, "", 1)
    for shard in SHARDS:
        await database.call(shard, "ZREM", shard.index("rated"), first)  # as a failover might lose it
    assert not await ratings.is_in_step(database)
    await ratings.recompute(database, StreamReader(database))
    assert await ratings.is_in_step(database)
    assert [one.games for one in await skills(cluster, *club)] == [7, 6, 3]
