"""What a player is told of one game's effect on their rating."""

import pytest

from engine.testing import registered
from services.features.ratings import ratings
from tests.engine.race import RACE
from tests.services.in_process import Routes


@pytest.fixture(autouse=True)
def _race():
    with registered(RACE):
        yield


@pytest.fixture
async def pair(cluster):
    people = await cluster.player("Ann"), await cluster.player("Bob")
    await cluster.journal()
    return people


async def told(cluster, player, **query):
    """What a stranger reads: whether the game counted, and each rating before and after."""
    reply = await Routes(cluster).get(f"/v1/players/{player.id}/ratings", token=None, **query)
    return reply.get("counting"), [(one["before"], one["after"]) for one in reply.get("changes", [])]


async def test_a_game_is_pending_until_it_is_rated_and_then_keeps_its_change(cluster, pair):
    ann, bob = pair
    first = await cluster.race(ann, bob, listed=False)
    assert await told(cluster, ann, table=first) == ("pending", [])
    second = await cluster.race(bob, ann)
    await cluster.journal()
    assert await told(cluster, ann, table=first) == ("counted", [(1500, 1579)])
    assert await told(cluster, bob, table=first, game=1) == ("counted", [(1500, 1421)])
    assert await told(cluster, ann, table=first, game=2) == (None, [])
    _, [(before, after)] = await told(cluster, ann, table=second)
    assert after < before == 1579
    assert await told(cluster, ann) == (None, [(before, after)])  # the first was at an unlisted table


async def test_a_game_that_changes_no_rating_says_why(cluster, pair, monkeypatch):
    monkeypatch.setattr(ratings, "POINTS_KEPT", 2)
    ann, bob = pair
    unrated = await cluster.race(ann, bob, rated=False)
    annulled, dropped, oldest_kept, latest = [await cluster.race(ann, bob) for _ in range(4)]
    await Routes(cluster).post(
        "/v1/operator/annulments", {"table": annulled, "game": 1, "reason": "Collusion"}
    )
    await cluster.journal()
    found = [
        (await told(cluster, ann, table=one))[0] for one in (unrated, annulled, dropped, oldest_kept, latest)
    ]
    assert found == ["not_counted", "annulled", "too_old", "too_old", "counted"]
    assert await told(cluster, await cluster.player("Cat"), table=latest) == ("not_counted", [])


async def test_a_games_number_needs_its_table(cluster, pair):
    path, routes = f"/v1/players/{pair[0].id}/ratings", Routes(cluster)
    assert await routes.refusal("GET", path, game=1) == (422, "invalid_request")
    assert await routes.refusal("GET", path, table="0" * 32) == (404, "not_found")
