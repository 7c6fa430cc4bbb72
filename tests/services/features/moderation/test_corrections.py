"""The operator's adjustments and annulments, through their routes."""

import asyncio
import csv

import pytest

from engine.messages import MAX_ISK
from engine.table.commands import AddBot
from engine.testing import registered
from services.features.accounts import players
from services.features.ratings import ratings
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.features.wallets.ledger.books import balance
from services.platform.rebuild import rebuild
from tests.client import OPERATOR_TOKEN
from tests.engine.race import RACE
from tests.services.cluster import GRANT
from tests.services.in_process import Routes

ANNULMENTS = "/v1/operator/annulments"
NO_TABLE = "0" * 24
BAD_REASONS = ["", " \n", "x" * 501, "red\x1b[31m", "nul\0", "turn\u202earound", 7, None]


@pytest.fixture(autouse=True)
def _race():
    with registered(RACE):
        yield


@pytest.fixture
def routes(cluster):
    return Routes(cluster)


def adjustments(player):
    return f"/v1/players/{player.id}/adjustments"


async def entries(cluster, routes, type):
    await cluster.journal()
    return [one for one in (await routes.get("/v1/journal"))["items"] if one["type"] == type]


async def test_adjustments_go_up_and_down_to_an_empty_wallet_and_the_books_follow(cluster, routes):
    ann = await cluster.player("Ann")
    steps = [(250, GRANT + 250), (-50, GRANT + 200), (-GRANT - 200, 0), (3, 3)]
    for amount, left in steps:
        reply = await routes.post(adjustments(ann), {"amount": amount, "reason": f"Case {amount}"})
        lines, _ = await routes.whole(f"/v1/players/{ann.id}/statement")
        assert reply["balance"] == sum(line["amount"] for line in lines) == left
        assert [lines[0][key] for key in ("kind", "amount", "reason")] == [
            "adjustment",
            amount,
            f"Case {amount}",
        ]
        books = await balance(cluster.context.reader)
        assert (books.ok, books.wallets) == (True, left)
    entered = await entries(cluster, routes, "adjustment")
    assert [(one["player"], one["amount"]) for one in entered] == [(ann.id, amount) for amount, _ in steps]


async def test_a_bad_adjustment_is_refused_and_changes_nothing(cluster, routes):
    ann, token = await players.register(cluster.context, "Ann")
    table = await cluster.table(ann, seats=3)
    await submit(cluster.context, table, ann, AddBot("random"))
    [bot] = (await cluster.state(table)).seats.values()
    heads, good = await cluster.heads(), {"amount": 5, "reason": "Owed"}

    async def refusal(path=None, token=OPERATOR_TOKEN, **fields):
        return await routes.refusal("POST", path or adjustments(ann), good | fields, token=token)

    assert await refusal(amount=-GRANT - 1) == (409, "insufficient_funds")
    assert await refusal(f"/v1/players/{bot.player}/adjustments") == (409, "not_a_person")
    assert await refusal(f"/v1/players/{'0' * len(ann.id)}/adjustments") == (404, "not_found")
    assert await refusal(token=token) == (403, "not_operator")
    assert await refusal(token=None) == (401, "unauthorized")
    for amount in 0, 1.5, "5", True, None, MAX_ISK + 1, -MAX_ISK - 1:
        assert await refusal(amount=amount) == (422, "invalid_request"), amount
    for reason in BAD_REASONS:
        assert await refusal(reason=reason) == (422, "invalid_request"), reason
    assert await refusal(memo="unknown") == (422, "invalid_request")
    assert await cluster.heads() == heads


async def test_an_adjustment_with_a_key_is_made_once(cluster, routes):
    ann, everything = await cluster.player("Ann"), {"amount": -GRANT, "reason": "Collusion"}
    path, other_node = adjustments(ann), Routes(cluster)
    replies = await asyncio.gather(*(one.post(path, everything, key="k") for one in (routes, other_node) * 2))
    assert [reply["balance"] for reply in replies] == [0] * 4
    await routes.post(path, {"amount": GRANT, "reason": "Appeal"})
    await rebuild(cluster.context.database, FEATURES)
    assert await routes.post(path, everything, key="k") == replies[0]
    for other in {"amount": -1}, {"reason": "Another"}:
        assert await routes.refusal("POST", path, everything | other, key="k") == (409, "id_reused")
    grants = f"/v1/players/{ann.id}/grants"
    assert await routes.refusal("POST", grants, {"amount": GRANT}, key="k") == (409, "id_reused")
    assert (await cluster.wallet(ann)).balance == GRANT
    assert len(await entries(cluster, routes, "adjustment")) == 2


async def test_a_reason_is_one_line_of_text_in_a_spreadsheet(cluster, routes):
    ann = await cluster.player("Ann")
    await routes.post(adjustments(ann), {"amount": -1, "reason": '=SUM(A1);@x,\n"so"'})
    text = await routes.get(f"/v1/players/{ann.id}/statement", format="csv")
    row, _welcome = csv.DictReader(text.splitlines())
    assert (row["kind"], row["amount"], row["reason"]) == ("adjustment", "-1", "'=SUM(A1);'@x, \"so\"")


class Twins:
    """Two sets of three players. The second set never plays the games that are to be annulled."""

    async def open(self, cluster, routes):
        self.cluster, self.routes = cluster, routes
        self.real = [await cluster.player(name) for name in ("Ann", "Bob", "Cat")]
        self.twins = [await cluster.player(name) for name in ("Dan", "Eve", "Fay")]
        await cluster.journal()
        return self

    async def play(self, *games, counts=True):
        """Each game is the places of its winner and its loser. Returns the first set's last table."""
        for winner, loser in games:
            table = await self.cluster.race(self.real[winner], self.real[loser])
            if counts:
                await self.cluster.race(self.twins[winner], self.twins[loser])
        return table

    async def standings(self):
        """For each set, its ratings as shown and as stored, and its rows of the leaderboard."""
        await self.cluster.journal()
        board = (await self.routes.get("/v1/leaderboard", game="race"))["items"]
        return [await self._standing(people, board) for people in (self.real, self.twins)]

    async def _standing(self, people, board):
        ids = [one.id for one in people]
        shown = [one for id in ids for one in (await self.routes.get(f"/v1/players/{id}/ratings"))["items"]]
        skills = await ratings.skills(
            self.cluster.context.database, [ratings.Subject("race", id) for id in ids]
        )
        return (
            [one | {"history": [point["rating"] for point in one["history"]]} for one in shown],
            [(skill.mu, skill.sigma) for skill in skills.values()],
            [row | {"player": ids.index(row["player"]), "name": ""} for row in board if row["player"] in ids],
        )


@pytest.fixture
async def club(cluster, routes):
    return await Twins().open(cluster, routes)


@pytest.mark.parametrize("has_entered", [True, False], ids=["once rated", "before it enters the journal"])
async def test_an_annulled_game_is_as_if_never_played_even_after_a_rebuild(
    cluster, routes, club, has_entered
):
    await club.play((0, 1), (1, 2), (0, 1))
    table = await club.play((2, 0), counts=False)
    await club.play((1, 0), (2, 1), (0, 2))
    if has_entered:
        real, twins = await club.standings()
        assert (len(real[2]), len(twins[2])) == (2, 1)  # the extra game is Ann's fifth
    wanted = {"reason": "Thrown", "table": table, "game": 1}
    assert await routes.post(ANNULMENTS, wanted) == wanted
    real, twins = await club.standings()
    assert real == twins
    assert [one["games"] for one in real[0]] == [4, 5, 3]

    shard, key = ratings.CONSUMER.shard.key(ratings.CONSUMER.name)
    await cluster.context.database.call(shard, "DEL", key)
    assert (await rebuild(cluster.context.database, FEATURES)).failures == {}
    assert (await routes.get(f"/v1/players/{club.real[0].id}/ratings"))["items"][0]["games"] == 4
    assert await club.standings() == [twins, twins]
    assert table in [
        one["table"] for one in (await routes.get(f"/v1/players/{club.real[0].id}/games"))["items"]
    ]


@pytest.mark.parametrize("has_entered", [True, False], ids=["once rated", "before they enter the journal"])
async def test_annulling_a_player_takes_out_their_games_so_far_and_no_later_ones(routes, club, has_entered):
    await club.play((0, 1), (1, 0))
    await club.play((2, 0), (2, 1), (0, 2), counts=False)
    await club.play((0, 1), (0, 1))
    if has_entered:
        real, twins = await club.standings()
        assert real != twins
    await routes.post(ANNULMENTS, {"reason": "Cheated", "player": club.real[2].id})
    await asyncio.sleep(0.01)  # so that the next game ends after the annulment
    await club.play((2, 0))
    real, twins = await club.standings()
    assert real == twins
    assert ([one["games"] for one in real[0]], len(real[2])) == ([5, 4, 1], 1)
    await rebuild(club.cluster.context.database, FEATURES)
    assert await club.standings() == [twins, twins]


async def test_an_annulment_with_a_key_is_made_once(cluster, routes, club):
    wanted = {"reason": "Cheated", "player": club.real[0].id}
    await asyncio.gather(*(one.post(ANNULMENTS, wanted, key="k") for one in (routes, Routes(cluster)) * 2))
    await asyncio.sleep(0.01)
    await club.play((0, 1))
    assert await routes.post(ANNULMENTS, wanted, key="k") == wanted
    for other in {"player": club.real[1].id}, {"reason": "Another"}:
        assert await routes.refusal("POST", ANNULMENTS, wanted | other, key="k") == (409, "id_reused")
    assert [one["reason"] for one in await entries(cluster, routes, "annulment")] == ["Cheated"]
    real, twins = await club.standings()
    assert real == twins


async def test_a_bad_annulment_is_refused_and_changes_nothing(cluster, routes):
    (ann, token), bob = await players.register(cluster.context, "Ann"), await cluster.player("Bob")
    rated, unrated = await cluster.race(ann, bob), await cluster.race(ann, bob, rated=False)
    heads = await cluster.heads()

    async def refusal(**fields):
        return await routes.refusal("POST", ANNULMENTS, {"reason": "Thrown"} | fields)

    assert await refusal(table=unrated, game=1) == (409, "not_rated")
    for missing in {"table": rated, "game": 2}, {"table": NO_TABLE, "game": 1}, {"table": "*", "game": 1}:
        assert await refusal(**missing) == (404, "not_found"), missing
    for player in "0" * len(ann.id), "Ann", "":
        assert await refusal(player=player) == (404, "not_found"), player
    for malformed in (
        *({}, {"table": rated}, {"game": 1}, {"table": rated, "game": 0}, {"table": rated, "game": "1"}),
        *({"player": ann.id, "game": 1}, {"player": ann.id, "table": rated, "game": 1}, {"name": "Ann"}),
        *({"player": ann.id, "reason": reason} for reason in BAD_REASONS),
    ):
        assert await refusal(**malformed) == (422, "invalid_request"), malformed
    wanted = {"reason": "Mine", "player": bob.id}
    assert await routes.refusal("POST", ANNULMENTS, wanted, token=token) == (403, "not_operator")
    assert await routes.refusal("POST", ANNULMENTS, wanted, token=None) == (401, "unauthorized")
    assert await cluster.heads() == heads
