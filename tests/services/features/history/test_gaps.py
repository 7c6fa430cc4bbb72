"""A lost segment is a marked gap in each list, and never an error for the rest."""

import asyncio
import csv

import pytest

from engine.messages import OPERATOR, Lane, Order
from engine.table.commands import Close, Unlist
from engine.testing import registered
from engine.wallet.commands import Grant
from events.store.archive import catalog, writer
from events.store.archive.objects import ObjectStore
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.rebuild import rebuild
from tests.engine.race import RACE, Run
from tests.services.cluster import GRANT
from tests.services.in_process import Routes


class Club:
    """Ann has beaten Bob at three tables, which are closed and archived."""

    async def open(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        await writer.attach(cluster.context.database, ObjectStore(folder.url))
        self.ann, self.bob = await cluster.player("Ann"), await cluster.player("Bob")
        self.games, self.statement = (f"/v1/players/{self.ann.id}/{one}" for one in ("games", "statement"))
        self.tables = [await self.closed_game() for _ in range(3)]
        await cluster.archive()
        return self

    async def closed_game(self, **settings):
        table = await self.cluster.race(self.ann, self.bob, **settings)
        await orders.to_table(self.cluster.context, table, Order(OPERATOR, Close()))
        await self.cluster.work(TABLES.stream(table), Lane.TRANSFER)
        await asyncio.sleep(0.005)  # so that the next game ends after this one's stacks came home
        return table

    def spoil(self, name):
        """Cuts a segment short. Returns a node that has cached nothing."""
        self.folder.write(name, self.folder.read(name)[:-1])
        return Routes(self.cluster)

    def lose(self, id):
        [name] = self.folder.names(id)
        return self.spoil(name)


@pytest.fixture
async def club(cluster, folder):
    with registered(RACE):
        yield await Club().open(cluster, folder)


def tables(found):
    return [one.get("table") for one in found]


async def rows(routes, path, **query):
    return list(csv.DictReader((await routes.get(path, format="csv", **query)).splitlines()))


@pytest.mark.parametrize("caller", [{"token": None}, {}], ids=["a stranger", "the operator"])
async def test_a_history_marks_a_lost_game_and_pages_past_it(club, caller):
    newest, middle, oldest = (await Routes(club.cluster).get(club.games))["items"]
    routes = club.lose(middle["table"])
    gap = {"kind": "game", "at": middle["ended_at"], "table": middle["table"]}
    for limit in 1, 50:
        assert await routes.whole(club.games, limit=limit, **caller) == ([newest, oldest], [gap])
    assert "lost" not in await routes.get(club.games, since=newest["ended_at"], **caller)

    found = await rows(routes, club.games, **caller)
    assert tables(found) == club.tables[::-1]
    assert {name: cell for name, cell in found[1].items() if cell and name != "time"} == {
        "ended_at": str(gap["at"]),
        "table": gap["table"],
        "reason": "game_unreadable",
    }


async def test_a_read_of_the_lost_table_itself_is_still_an_error(club):
    routes = club.lose(table := club.tables[1])
    for rest in "", "/export", "/events", "/story":
        assert await routes.refusal("GET", f"/v1/tables/{table}{rest}") == (503, "archive_damaged")


async def test_a_gap_outlasts_a_rebuild(club):
    routes = club.lose(club.tables[1])
    before = await routes.get(club.games, token=None)
    await rebuild(club.cluster.context.database, FEATURES)
    assert await routes.get(club.games, token=None) == before
    assert tables(before["lost"]) == [club.tables[1]]


async def test_a_table_whose_keys_were_deleted_is_a_gap_too(club):
    stream = TABLES.stream(table := await club.cluster.race(club.ann, club.bob))
    await club.cluster.call(stream, "DEL", stream.key)
    routes = Routes(club.cluster)
    for path in club.games, club.statement, "/v1/tables", f"/v1/tables/{table}/games":
        assert tables((await routes.get(path))["lost"]) == [table]


async def test_a_gap_shows_no_unlisted_table_to_a_stranger(club):
    private, withdrawn = await club.closed_game(listed=False), await club.closed_game()
    await orders.to_table(club.cluster.context, withdrawn, Order(OPERATOR, Unlist()))
    await club.cluster.journal()
    await club.cluster.archive()
    club.lose(private)
    routes = club.lose(withdrawn)
    assert tables((await routes.get(club.games))["lost"]) == [withdrawn, private]
    for path, query in [
        (club.games, {"limit": 1}),
        (club.games, {"format": "csv"}),
        (f"/v1/players/{club.ann.id}/ratings", {}),
        ("/v1/tables", {"status": "closed", "limit": 1}),
    ]:
        shown = str(await routes.get(path, token=None, **query))
        assert [word for word in (private, withdrawn, "'lost'", "unreadable") if word in shown] == []


async def test_an_archive_that_is_away_or_not_mounted_is_an_error_until_the_loss_is_accepted(club):
    paths = [club.games, club.statement, f"/v1/tables/{club.tables[0]}/games"]
    routes = Routes(club.cluster)

    async def refusals():
        closed = await routes.refusal("GET", "/v1/tables", status="closed")
        return {closed, *[await routes.refusal("GET", path) for path in paths]}

    with club.folder.cut_off():
        assert await refusals() == {(503, "archive_unavailable")}
    for name in club.folder.names():
        club.folder.delete(name)
    assert await refusals() == {(503, "archive_unavailable")}
    await catalog.forget_latest(club.cluster.context.database)  # as `archive --accept-loss` does
    assert await refusals() == {(200, None)}
    assert tables((await routes.get(club.games))["lost"]) == club.tables[::-1]


async def test_the_closed_tables_a_public_rating_and_the_operators_search_mark_a_lost_table(club):
    await club.cluster.journal()
    routes = club.lose(lost := club.tables[1])
    items, gaps = await routes.whole("/v1/tables", status="closed", limit=1, token=None)
    assert [one["id"] for one in items] == [club.tables[2], club.tables[0]]
    assert [(gap["kind"], gap["table"]) for gap in gaps] == [("table", lost)]

    ratings = await routes.get(f"/v1/players/{club.ann.id}/ratings", token=None)
    [rating] = ratings["items"]
    assert (rating["games"], len(rating["history"]), tables(ratings["lost"])) == (3, 2, [lost])

    [outline] = (await routes.get("/v1/operator/search", prefix=lost[:8]))["tables"]
    assert "cut short" in outline["fault"]


async def test_a_tables_results_go_on_past_a_lost_segment(club):
    cluster = club.cluster
    table, people = await cluster.seated("Cat", "Dan", pause_ms=0)
    for _ in range(3):
        await cluster.play_games(1, table, people)
        await cluster.archive()
    routes = club.spoil(club.folder.names(table)[1])
    items, gaps = await routes.whole(f"/v1/tables/{table}/games", limit=1)
    assert [one["number"] for one in items] == [1, 3]
    assert gaps == [{"kind": "game", "table": table, "game": 2}]
    assert await routes.refusal("GET", f"/v1/tables/{'0' * 24}/games") == (404, "not_found")


async def test_a_game_that_rolled_over_is_listed_though_it_is_unknown_whether_it_was_refunded(club):
    cluster = club.cluster
    table, people = await cluster.seated("Cat", "Dan", game="race", pause_ms=0)

    async def tie():
        for person in people:
            await submit(cluster.context, table, person, Run(0))
        await cluster.work(TABLES.stream(table), Lane.CHORE)

    await tie()
    await cluster.archive()
    await orders.to_table(cluster.context, table, Order(OPERATOR, Close()))
    await tie()
    await cluster.work(TABLES.stream(table), Lane.TRANSFER)
    await cluster.archive()
    path = f"/v1/players/{people[0].id}/games"
    _, first = (await Routes(cluster).get(path))["items"]
    assert first.pop("refunded") > 0
    items, gaps = await club.spoil(club.folder.names(table)[-1]).whole(path)
    assert (items, [gap["kind"] for gap in gaps]) == ([first], ["game", "refund"])


async def test_the_list_of_tournaments_marks_a_lost_one(club):
    routes = Routes(club.cluster)
    cups = []
    for _ in range(2):
        made = await routes.request("POST", "/v1/tournaments", {"game": "videtwolle", "format": "knockout"})
        cups.append(made.json()["id"])
        await routes.post(f"/v1/tournaments/{cups[-1]}/commands", {"type": "cancel"})
    await club.cluster.archive()
    items, gaps = await club.lose(cups[1]).whole("/v1/tournaments", status="cancelled", limit=1)
    assert [one["id"] for one in items] == [cups[0]]
    assert [(gap["kind"], gap["tournament"]) for gap in gaps] == [("tournament", cups[1])]


async def test_the_leaderboard_marks_a_lost_wallet_and_the_list_of_players_needs_none(club):
    for _ in range(2):
        await club.cluster.race(club.ann, club.bob)
    await club.cluster.journal()
    await club.cluster.call(wallet := WALLETS.stream(club.ann.id), "DEL", wallet.key)
    routes = club.lose(club.ann.id)
    items, gaps = await routes.whole("/v1/leaderboard", limit=1, game="race")
    assert ([one["name"] for one in items], gaps) == (["Bob"], [{"kind": "wallet", "player": club.ann.id}])
    items, gaps = await routes.whole("/v1/players", limit=1)
    assert ([one["name"] for one in items], gaps) == (["Ann", "Bob"], [])


async def test_a_statement_marks_a_lost_game_and_any_refund_that_its_table_may_have_made(club):
    before, _ = await Routes(club.cluster).whole(club.statement)
    routes = club.lose(lost := club.tables[1])
    for limit in 1, 50:
        items, gaps = await routes.whole(club.statement, limit=limit)
        assert items == [one for one in before if one["table"] != lost]
        assert [(gap["kind"], gap["table"]) for gap in gaps] == [("refund", lost), ("game", lost)]
    found = await rows(routes, club.statement)
    assert [row["kind"] for row in found] == ["game", "gap", "gap", "game", "grant"]
    assert (found[2]["reason"], found[2]["amount"], found[2]["table"]) == ("game_unreadable", "", lost)


@pytest.mark.parametrize("lost", [[0], [1], [0, 1], [0, 2]], ids=str)
async def test_a_statement_has_one_gap_for_each_run_of_its_wallets_lost_records(club, lost):
    cluster, stream = club.cluster, WALLETS.stream(club.ann.id)
    amount = GRANT
    while len(club.folder.names(club.ann.id)) < 3:
        for _ in range(20):
            amount += 1
            await orders.to_wallet(cluster.context, club.ann.id, Order(OPERATOR, Grant(amount)))
        await asyncio.sleep(0.002)
        await cluster.archive()
    await orders.to_wallet(cluster.context, club.ann.id, Order(OPERATOR, Grant(1)))
    segments = await catalog.onwards(cluster.context.database, stream, 1, most=3)
    spans = [range((segments[n - 1].head.seq if n else 0) + 1, segments[n].head.seq + 1) for n in lost]
    stored = [one async for one in cluster.context.reader.records(stream, 1, 10_000)]
    records = [one.public for one in stored]
    gone = [record for record in records if any(record.seq in span for span in spans)]
    amounts = {WALLETS.event(None, stored[one.seq - 1]).amount for one in gone if one.type == "isk_granted"}
    before, _ = await Routes(cluster).whole(club.statement)
    left = [one for one in before if not (one["kind"] == "grant" and one["amount"] in amounts)]
    times = [records[span.stop - 1].at for span in spans if records[span.stop - 1] not in gone]
    for number in lost:
        routes = club.spoil(segments[number].name)

    gaps = [{"kind": "wallet", "at": at, "player": club.ann.id} for at in reversed(times)]
    for limit in 7, 200:
        assert await routes.whole(club.statement, limit=limit) == (left, gaps)
    found = await rows(routes, club.statement)
    assert [row["reason"] for row in found if row["kind"] == "gap"] == ["wallet_unreadable"] * len(gaps)

    for at in (records[seq].at for seq in range(3, len(records), 60)):
        earlier, earlier_gaps = await routes.whole(club.statement, until=at)
        later, later_gaps = await routes.whole(club.statement, since=at)
        assert (later, earlier) == ([o for o in left if o["at"] >= at], [o for o in left if o["at"] < at])
        assert all(gap["at"] < at for gap in earlier_gaps)
        assert earlier_gaps or not any(record.at < at for record in gone)
        assert later_gaps or not any(record.at >= at for record in gone)


async def test_a_lost_table_of_one_unrated_game_is_a_gap_in_its_own_list(club):
    table = await club.closed_game(rated=False)
    await club.cluster.archive()
    path = f"/v1/tables/{table}/games"
    assert [one["number"] for one in (await Routes(club.cluster).whole(path, limit=1))[0]] == [1]
    assert await club.lose(table).whole(path) == ([], [{"kind": "table", "table": table}])
