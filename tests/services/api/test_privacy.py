"""What the public learns of unlisted games, and how the operator finds them."""

import asyncio

import httpx
import pytest

from engine.messages import OPERATOR, Lane, Order
from engine.table.commands import Close, Unlist
from engine.testing import registered
from engine.tournament.commands import Join, Start
from engine.tournament.settings import Terms
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.api import app
from services.features.accounts import players
from services.features.history import history
from services.features.registry import FEATURES, PROJECTIONS
from services.features.tables.tables import submit
from services.features.tournaments import tournaments
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.context import Context
from services.platform.rebuild import rebuild
from services.platform.settings import Settings
from tests.client import OPERATOR_TOKEN
from tests.engine.race import RACE


@pytest.fixture(autouse=True)
def _race():
    with registered(RACE):
        yield


class Club:
    """Ann and Bob, and a node to ask about Ann."""

    async def open(self, cluster):
        self.cluster, self.context = cluster, cluster.context
        self.ann, self.anns_token = await players.register(self.context, "Ann")
        self.bob, self.bobs_token = await players.register(self.context, "Bob")
        node = Context(
            Settings(operator_token=OPERATOR_TOKEN), self.context.database, PROJECTIONS, serves_players=True
        )
        node.is_migrated.set()
        self._transport = httpx.ASGITransport(app.create(node))
        return self

    async def game(self, winner, **settings):
        return await self.cluster.race(winner, self.bob if winner is self.ann else self.ann, **settings)

    async def unlist(self, table):
        await orders.to_table(self.context, table, Order(OPERATOR, Unlist()))

    async def get(self, path, token=None, **query):
        login = {"Authorization": f"Bearer {token}"} if token else {}
        async with httpx.AsyncClient(transport=self._transport, base_url="http://here") as http:
            return await http.get(path, params=query, headers=login)

    async def games(self, token=None, **query):
        return (await self.get(f"/v1/players/{self.ann.id}/games", token, **query)).json()

    async def tables(self, token=None):
        return [game["table"] for game in (await self.games(token))["items"]]

    async def rating(self, token=None):
        await self.cluster.journal()
        [rating] = (await self.get(f"/v1/players/{self.ann.id}/ratings", token)).json()["items"]
        return rating


@pytest.fixture
async def club(cluster, monkeypatch):
    monkeypatch.setattr(history, "_LARGEST_BATCH", 2)
    return await Club().open(cluster)


async def test_unlisting_a_table_takes_its_earlier_games_out_of_public_histories(club):
    first, *hidden, last = [await club.game(club.ann) for _ in range(6)]
    assert len(await club.tables()) == 6
    for table in hidden:
        await club.unlist(table)

    page = await club.games(limit=1)
    following = await club.games(limit=1, cursor=page["next"])
    assert [game["table"] for game in page["items"] + following["items"]] == [last, first]
    assert following["next"] is None
    csv = (await club.get(f"/v1/players/{club.ann.id}/games", format="csv")).text
    assert first in csv
    assert [table for table in hidden if table in f"{page} {following} {csv}"] == []
    for token in club.anns_token, OPERATOR_TOKEN:
        assert await club.tables(token) == [last, *reversed(hidden), first]

    rebuilt = await rebuild(club.cluster.node().database, FEATURES)
    assert (rebuilt.failures, rebuilt.removed) == ({}, 0)
    assert await club.tables(club.bobs_token) == [last, first]


async def test_a_public_chart_and_record_tell_only_of_listed_games(club):
    await club.game(club.ann)
    await club.game(club.bob, listed=False)
    for _ in range(3):
        await club.game(club.bob, rated=False)
    unlisted_later = await club.game(club.ann)
    await club.game(club.bob)
    own = await club.rating(club.anns_token)
    assert (own["wins"], own["losses"], len(own["history"])) == (2, 2, 4)
    assert await club.rating() == own | {"losses": 1, "history": [own["history"][n] for n in (0, 2, 3)]}

    await club.unlist(unlisted_later)
    public = own | {"wins": 1, "losses": 1, "history": [own["history"][n] for n in (0, 3)]}
    assert await club.rating() == await club.rating(club.bobs_token) == public
    assert await club.rating(club.anns_token) == await club.rating(OPERATOR_TOKEN) == own


async def test_unlisting_a_tournament_hides_the_games_at_its_tables(club, cluster):
    context, terms = club.context, Terms("videtwolle", "knockout", rated=True, pause_ms=0)
    cup = (await tournaments.create(context, club.ann, terms, None)).state.id
    for player, command in (club.ann, Join()), (club.bob, Join()), (club.ann, Start()):
        after = await tournaments.submit(context, cup, player, command)
    [table] = after.state.rounds[0].pairings
    await cluster.work(TOURNAMENTS.stream(cup), Lane.CHORE)
    async with asyncio.timeout(60):
        while (await cluster.state(table)).status != "playing":
            await cluster.work(TABLES.stream(table), Lane.CHORE, context)
            await cluster.work(TABLES.stream(table), Lane.CLOCK, context)
    await cluster.finish_game(table, [club.ann, club.bob])
    await cluster.work(TABLES.stream(table), Lane.CHORE)
    assert (await club.tables(), len((await club.rating())["history"])) == ([table], 1)

    await orders.submit(context, context.tournaments, cup, Order(OPERATOR, Unlist()))
    assert (await club.tables(), (await club.rating())["history"]) == ([], [])
    assert await club.tables(club.anns_token) == [table]


async def test_the_operator_finds_a_table_or_a_tournament_by_the_prefix_that_logs_show(club, cluster, folder):
    async def found(prefix):
        reply = (await club.get("/v1/operator/search", OPERATOR_TOKEN, prefix=prefix)).json()
        return [table["id"] for table in reply["tables"]], reply["tournaments"]

    cup = (await tournaments.create(club.context, club.ann, Terms("videtwolle", "knockout"), None)).state.id
    live, archived = [await cluster.table(club.ann, listed=False) for _ in range(2)]
    await submit(club.context, archived, club.ann, Close())
    await writer.attach(club.context.database, ObjectStore(folder.url))
    await cluster.archive()
    assert not await cluster.call(stream := TABLES.stream(archived), "EXISTS", stream.key)

    assert await found(live[:8]) == await found(live) == ([live], [])
    assert await found(archived[:8]) == ([archived], [])
    assert await found(cup[:8]) == ([], [cup])
    assert await found(club.ann.id[:8]) == ([], [])
    for token, prefix, status in (club.anns_token, live[:8], 403), (OPERATOR_TOKEN, "*" * 8, 422):
        assert (await club.get("/v1/operator/search", token, prefix=prefix)).status_code == status
