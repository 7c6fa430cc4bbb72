"""Ratings follow from the logs alone, whoever works them out and whenever."""

import asyncio

import pytest
from openskill.models import PlackettLuce

from engine.messages import Lane
from engine.table.commands import Leave, Sit
from engine.testing import registered
from events.redis.keys import SHARDS
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.features.ratings import ratings
from services.features.ratings.ratings import Subject
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from services.platform.journal import consuming
from services.platform.journal.store import ConsumerStore
from services.platform.rebuild import rebuild
from tests.engine.race import RACE, Run
from tests.engine.rules import under_rules


@pytest.fixture(autouse=True)
def _race():
    with registered(RACE):
        yield


async def stored(cluster):
    return await ConsumerStore(cluster.context.database, ratings.CONSUMER).everything()


async def skills(cluster, *people):
    found = await ratings.skills(cluster.context.database, [Subject("race", one.id) for one in people])
    return list(found.values())


@pytest.fixture
async def club(cluster):
    """Three players, after nine rated games in several shards."""
    people = [await cluster.player(name) for name in ("Ann", "Bob", "Cat")]
    await cluster.journal()
    for loser, winner in GAMES:
        await cluster.race(people[winner], people[loser])
    return people


GAMES = [(1, 0), (2, 0), (0, 1), (1, 0), (2, 1), (1, 0), (0, 2), (1, 0), (1, 0)]


async def test_games_are_rated_in_the_order_that_they_ended(cluster, club, monkeypatch):
    monkeypatch.setattr(consuming, "BATCH_RECORDS", 2)
    await cluster.race(club[2], club[0], rated=False)
    await asyncio.gather(cluster.journal(), cluster.journal(), cluster.journal())
    model = PlackettLuce()
    expected = [model.rating() for _ in club]
    for loser, winner in GAMES:
        [expected[winner]], [expected[loser]] = model.rate([[expected[winner]], [expected[loser]]])
    found = await skills(cluster, *club)
    assert [one.mu for one in found] == pytest.approx([one.mu for one in expected])
    assert [(one.wins, one.losses, len(one.history)) for one in found] == [(6, 2, 8), (2, 5, 7), (1, 2, 3)]
    assert await ratings.leaders(cluster.context.database, "race", 0, 9) == [club[0].id, club[1].id]


async def test_rebuild_gives_the_same_figures_from_the_archive(cluster, club, folder, shared_redis):
    database = cluster.context.database
    await cluster.journal()
    before = await stored(cluster)
    await writer.attach(database, ObjectStore(folder.url))
    await cluster.archive()
    with shared_redis.client() as redis:
        redis.delete(*(key for key in redis.scan_iter(count=1000) if b":log:" not in key))
    assert (await rebuild(cluster.node().database, FEATURES, archive_url=folder.url)).failures == {}
    assert (await stored(cluster), len(before)) == (before, 3)
    again = await rebuild(cluster.node().database, FEATURES)
    assert (again.written, again.removed) == (0, 0)


async def test_rebuild_mends_a_rating_and_a_leaderboard_that_were_changed(cluster, club):
    database, shard = cluster.context.database, SHARDS[0]
    await cluster.journal()
    before = await stored(cluster)
    await database.call(shard, "HSET", shard.key("ratings").text, f"race:{club[2].id}", "[99,1]")
    await database.call(shard, "ZADD", shard.key("leaderboard:race").text, 9999, "nobody")
    await rebuild(cluster.node().database, FEATURES)
    assert await stored(cluster) == before


@pytest.mark.parametrize("rules", [2, 3])
async def test_a_walkover_counts_only_against_the_absentee_under_any_rules(cluster, rules):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    with under_rules(rules):
        table = await cluster.table(ann, game="race", rated=True)
    for person, command in (ann, Sit(10)), (bob, Sit(10)), (ann, Leave()), (bob, Run(1)):
        await submit(cluster.context, table, person, command)
    await cluster.work(TABLES.stream(table), Lane.CHORE)
    await cluster.journal()
    assert [(one.estimate.rating, one.games) for one in await skills(cluster, ann, bob)] == [
        (1421, 1),
        (1500, 0),
    ]
