"""The lists and figures on the operator's page."""

from types import SimpleNamespace

from msgspec.structs import astuple

from engine.journal.entries import GameEntry, NamelessEntrant
from engine.messages import Lane, Order
from engine.table.commands import AddBot, Sit
from engine.table.hosting.registry import registered
from engine.table.settings import DAY_MS
from services.features.accounts import players
from services.features.moderation import activity
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.rebuild import rebuild
from tests.client import seated
from tests.engine.race import RACE, Run
from tests.processes import eventually
from tests.services.in_process import Routes

MEMBERS = "/v1/operator/members"


async def listed(routes, **query):
    return [one["name"] for one in (await routes.whole(MEMBERS, limit=2, **query))[0]]


async def test_members_are_listed_by_name_and_found_by_any_part_of_it(cluster):
    names, routes = ["Ann", "Bob", "Hannah", "JOANNE", "Zoë *"], Routes(cluster)
    people = [await cluster.player(name) for name in reversed(names)]
    await players.forget_names(cluster.context, (await cluster.player("Annie")).id, leaving=None)
    assert await listed(routes) == names
    assert await listed(routes, search="aNN") == ["Ann", "Hannah", "JOANNE"]
    assert await listed(routes, search="OË") == await listed(routes, search="*") == ["Zoë *"]
    assert await listed(routes, search=people[0].id) == []
    await cluster.renamed(people[3], "Robert")
    assert await listed(routes, search="bob") == ["Robert"]
    assert await routes.get("/v1/operator/headcount") == {"members": 5, "online": 0, "banned": 0}


async def test_bans_are_listed_until_they_end_and_rebuild_lists_older_ones(cluster):
    people, routes = [await cluster.player(name) for name in ("Ann", "Bob", "Cat", "Dan")], Routes(cluster)
    for one in people:
        await routes.post(f"/v1/players/{one.id}/ban", {"reason": "Spam"})
    await routes.post(f"/v1/players/{people[1].id}/unban", None)
    assert await listed(routes, group="banned") == ["Ann", "Cat", "Dan"]
    assert await listed(routes, group="banned", search="an") == ["Ann", "Dan"]
    wallet = WALLETS.stream(people[0].id)
    await cluster.call(wallet, "DEL", wallet.shard.index("banned"))
    await rebuild(cluster.node().database, FEATURES)
    assert await listed(routes, group="banned") == ["Ann", "Cat", "Dan"]


def test_a_player_is_online_while_they_have_a_socket_on_any_node(operator, other_node, ann):
    def online():
        return [one["online"] for one in operator.get(MEMBERS, group="online", search=ann.name)["items"]]

    with ann.via(other_node).live(seated("videtwolle", ann, seats=2)):
        eventually(lambda: online() == [True])
    eventually(lambda: online() == [])


async def test_a_moderator_sees_the_members_without_their_isk(cluster):
    (mo, token), routes = await players.register(cluster.context, "Mo"), Routes(cluster)
    assert await routes.refusal("GET", MEMBERS, token=token) == (403, "not_operator")
    await routes.request("PUT", f"/v1/operator/moderators/{mo.id}")
    [for_operator], [for_moderator] = [
        (await routes.get(MEMBERS, **by))["items"] for by in ({}, {"token": token})
    ]
    assert for_operator.keys() - for_moderator.keys() == {"balance"}
    assert await routes.get("/v1/operator/role", token=token) == {"role": "moderator"}


async def test_a_days_games_and_people_are_counted_without_voided_games_or_house_bots(cluster):
    ann, bob, cat = [await cluster.player(name) for name in ("Ann", "Bob", "Cat")]
    routes = Routes(cluster)
    with registered(RACE):
        for _ in range(2):
            await cluster.race(ann, bob)
        with_bot = await cluster.table(cat, game="race")
        for command in Sit(10), AddBot(), Run(1):
            await submit(cluster.context, with_bot, cat, command)
        bot = (await cluster.state(with_bot)).seats[1].player
        await orders.to_table(cluster.context, with_bot, Order(bot, Run(0)))
        await cluster.work(TABLES.stream(with_bot), Lane.CHORE)
    voided, _ = await cluster.seated("Dan", "Eve")
    await routes.post(f"/v1/tables/{voided}/commands", {"type": "void"})
    await cluster.work(TABLES.stream(voided), Lane.CHORE)
    await cluster.journal()
    days = (await routes.get("/v1/operator/activity"))["items"]
    played = [day for day in days if day["games"]]
    assert (len(days), sum(day["games"] for day in played)) == (30, 3)
    assert sum(day["players"] for day in played) == 3 or len(played) == 2  # midnight may fall between games


def test_a_new_day_takes_over_the_slot_of_an_old_one():
    tallies = {}
    for day, *ids in (1, "aa1", "aa2"), (33, "aa1", "aa3"), (1, "aa4"), (33, "aa3"):
        result = SimpleNamespace(reason="won", players=[NamelessEntrant(0, id, 0, 0) for id in ids])
        tallies |= activity.CONSUMER.apply(GameEntry(0, "", 1, day * DAY_MS, "t", 1, True, result), tallies)
    assert {field: astuple(tally) for field, tally in tallies.items()} == {
        "1": (33, 2, ()),
        "1:aa": (33, 0, ("aa1", "aa3")),
    }
