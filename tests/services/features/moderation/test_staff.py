"""What a moderator may do, and the record of every act of staff."""

from operator import itemgetter

import pytest

from engine.messages import Lane
from engine.table.commands import Sit
from engine.tournament.commands import Join, Start, Withdraw
from events.store.omissions import Omissions
from services.features.accounts import players
from services.features.moderation import members
from services.features.tables.tables import submit
from services.features.tournaments import tournaments
from services.platform.commit.tournaments import TOURNAMENTS
from tests.services.features.moderation.test_bans import cup_of
from tests.services.in_process import Routes

FORBIDDEN = (403, "not_operator")


@pytest.fixture
def routes(cluster):
    return Routes(cluster)


async def moderator(cluster, routes, name="Mo"):
    wallet, token = await players.register(cluster.context, name)
    assert (await routes.request("PUT", f"/v1/operator/moderators/{wallet.id}")).status_code == 204
    return wallet, token


async def recorded(routes, *fields, **query):
    """These fields of each act, sorted, since the acts of one millisecond are in no order."""
    acts, _ = await routes.whole("/v1/operator/acts", limit=2, **query)
    assert [act["at"] for act in acts] == sorted((act["at"] for act in acts), reverse=True)
    return sorted(([act.get(field) for field in fields] for act in acts), key=itemgetter(0))


async def test_a_moderator_bans_closes_and_unlists_under_their_own_name(cluster, routes):
    (mo, token), (table, (ann, _)) = await moderator(cluster, routes), await cluster.seated("Ann", "Bob")
    banned = await routes.post(f"/v1/players/{ann.id}/ban", {"reason": "Spam"}, token=token)
    assert (banned["banned"], "balance" in banned) == (True, False)
    await routes.post(f"/v1/players/{ann.id}/unban", None, token=token, reason="Sorry")
    for type in "unlist", "close":
        await routes.post(f"/v1/tables/{table}/commands", {"type": type}, token=token, reason="Rude name")
    state = await cluster.state(table)
    assert (state.settings.listed, state.closing) == (False, "operator")
    await cluster.renamed(mo, "Maureen")
    assert await recorded(routes, "what", "by_name", "player_name", "table", "reason") == [
        ["ban", "Maureen", "Ann", None, "Spam"],
        ["close_table", "Maureen", None, table, "Rude name"],
        ["name_moderator", "Operator", "Maureen", None, None],
        ["unban", "Maureen", "Ann", None, "Sorry"],
        ["unlist_table", "Maureen", None, table, "Rude name"],
    ]
    assert await recorded(routes, "what", player=ann.id) == [["ban"], ["unban"]]


async def test_a_moderator_has_no_say_over_isk_accounts_or_other_staff(cluster, routes):
    (mo, token), (other, _) = await moderator(cluster, routes), await moderator(cluster, routes, "Max")
    table, (ann, _) = await cluster.seated("Ann", "Bob")
    for method, path, body in [
        ("POST", f"players/{ann.id}/grants", {"amount": 1}),
        ("POST", f"players/{ann.id}/adjustments", {"amount": 1, "reason": "Why not"}),
        ("POST", "operator/annulments", {"player": ann.id, "reason": "Why not"}),
        ("POST", f"players/{ann.id}/revoke", None),
        ("POST", f"tables/{table}/commands", {"type": "void"}),
        ("POST", f"tables/{table}/commands", {"type": "pause"}),
        ("POST", f"players/{other.id}/ban", None),
        ("POST", f"players/{mo.id}/ban", None),
        ("PUT", f"operator/moderators/{ann.id}", None),
        ("DELETE", f"operator/moderators/{other.id}", None),
        ("GET", "operator/acts", None),
    ]:
        assert await routes.refusal(method, f"/v1/{path}", body, token=token) == FORBIDDEN, path
    assert (await routes.request("GET", f"/v1/players/{ann.id}/statement", token=token)).status_code == 403
    assert await recorded(routes, "what") == [["name_moderator"]] * 2


async def test_a_moderator_cannot_close_a_table_where_they_play_or_that_the_operator_paused(cluster, routes):
    (mo, token), ann = await moderator(cluster, routes), await cluster.player("Ann")
    seated, paused, hosted = await cluster.table(ann), await cluster.table(ann), await cluster.table(mo)
    for table in seated, hosted:
        await submit(cluster.context, table, mo, Sit(100))
    await routes.post(f"/v1/tables/{paused}/commands", {"type": "pause"})
    for table in seated, paused:
        path = f"/v1/tables/{table}/commands"
        assert await routes.refusal("POST", path, {"type": "close"}, token=token) == FORBIDDEN
    closed = await routes.post(f"/v1/tables/{hosted}/commands", {"type": "close"}, token=token)
    assert (closed["status"], await recorded(routes, "what")) == ("closed", [["name_moderator"], ["pause"]])


async def test_a_moderator_who_is_removed_or_banned_can_do_no_more(cluster, routes):
    (mo, token), ann = await moderator(cluster, routes), await cluster.player("Ann")
    assert (await routes.get("/v1/operator/moderators"))["items"] == [{"id": mo.id, "name": "Mo"}]
    assert (await routes.get("/v1/me", token=token))["moderator"]
    await routes.post(f"/v1/players/{mo.id}/ban", None)
    assert await routes.refusal("POST", f"/v1/players/{ann.id}/ban", token=token) == (403, "banned")
    await routes.post(f"/v1/players/{mo.id}/unban", None)
    await routes.request("DELETE", f"/v1/operator/moderators/{mo.id}")
    assert await routes.refusal("POST", f"/v1/players/{ann.id}/ban", token=token) == FORBIDDEN
    assert not (await routes.get("/v1/me", token=token))["moderator"]
    for method in "PUT", "DELETE":
        assert await routes.refusal(method, f"/v1/operator/moderators/{'0' * 16}") == (404, "not_found")


async def test_each_act_of_the_operator_is_recorded_once_with_its_reason(cluster, routes):
    table, (ann, bob) = await cluster.seated("Ann", "Bob")

    async def twice(path, body, **query):
        for _ in range(2):
            reply = await routes.request("POST", f"/v1/{path}", body, key=str(body), **query)
            assert reply.is_success, reply.text
        return reply.json()

    for command in {"type": "pause"}, {"type": "resume"}, {"type": "void"}, {"type": "kick", "seat": 1}:
        await routes.post(f"/v1/tables/{table}/commands", command, key=command["type"], reason="Why")
        await routes.post(f"/v1/tables/{table}/commands", command, key=command["type"], reason="Again")
    await twice("tables", {"game": "videtwolle"}, reason="Why")
    cup = (await twice("tournaments", {"game": "videtwolle", "format": "knockout"}, reason="Why"))["id"]
    await tournaments.submit(cluster.context, cup, ann, Join())
    for command in {"type": "disqualify", "player": ann.id}, {"type": "unlist"}, {"type": "cancel"}:
        await twice(f"tournaments/{cup}/commands", command, reason="Why")
    await twice(f"players/{ann.id}/grants", {"amount": 1500}, reason="Why")
    await twice(f"players/{ann.id}/adjustments", {"amount": -30, "reason": "Why"})
    await twice("operator/annulments", {"player": ann.id, "reason": "Why"})
    await twice(f"players/{bob.id}/ban", {"reason": "Why", "until": "2999-01-01"})
    await twice(f"players/{bob.id}/unban", None, reason="Why")
    await routes.post(f"/v1/players/{bob.id}/revoke", None, reason="Why")

    assert {tuple(one) for one in await recorded(routes, "by", "reason")} == {("operator", "Why")}
    assert await recorded(routes, "what", "player_name", "detail") == [
        ["adjust", "Ann", "-30 ISK"],
        ["annul", "Ann", "all their rated games"],
        ["ban", "Bob", "until 1 January 2999, 00:00 UTC"],
        ["cancel_tournament", None, None],
        ["create_table", None, None],
        ["create_tournament", None, None],
        ["disqualify", "Ann", None],
        ["grant", "Ann", "1,500 ISK"],
        ["kick", "Bob", None],
        ["pause", None, None],
        ["resume", None, None],
        ["revoke", "Bob", None],
        ["unban", "Bob", None],
        ["unlist_tournament", None, None],
        ["void", None, None],
    ]


async def test_a_reason_that_could_not_be_recorded_is_refused(cluster, routes):
    ann, token = await players.register(cluster.context, "Ann")
    path, close = f"/v1/tables/{await cluster.table(ann)}/commands", {"type": "close"}
    assert await routes.refusal("POST", path, close, token=token, reason="Bored") == (422, "invalid_request")
    assert await routes.refusal("POST", path, close, reason="x" * 501) == (422, "invalid_request")


async def test_a_moderator_cannot_ban_their_own_opponent(cluster, routes):
    (mo, token), ann = await moderator(cluster, routes), await cluster.player("Ann")
    table = await cluster.table(ann)
    for player in mo, ann:
        await submit(cluster.context, table, player, Sit(100))
    refused = await routes.request("POST", f"/v1/players/{ann.id}/ban", token=token)
    assert (refused.status_code, refused.json()["code"]) == FORBIDDEN
    assert not (await cluster.wallet(ann)).banned


async def test_a_tournament_ties_a_moderators_hands_only_while_they_could_gain(cluster, routes):
    (mo, token), context = await moderator(cluster, routes), cluster.context
    early, *others = [await cluster.player(name) for name in ("Eve", "Ann", "Bob", "Cat")]
    cup = TOURNAMENTS.stream(await cup_of(cluster, mo, mo, early, *others))
    await routes.post(f"/v1/players/{early.id}/ban", None, token=token)
    await tournaments.submit(context, cup.id, early, Withdraw())
    await tournaments.submit(context, cup.id, mo, Start())
    await cluster.work(cup, Lane.CHORE)
    [rivals] = [
        one for one in (await context.tournaments.read(cup.id)).state.tables if mo.id not in one.players
    ]
    close = f"/v1/tables/{rivals.table}/commands", {"type": "close"}
    assert await routes.refusal("POST", *close, token=token) == FORBIDDEN
    refused = await routes.request("POST", ban := f"/v1/players/{rivals.players[0]}/ban", token=token)
    assert (refused.status_code, "silence them" in refused.json()["detail"]) == (403, True)
    await tournaments.submit(context, cup.id, mo, Withdraw())
    await routes.post(ban, None, token=token)
    await routes.post(*close, token=token)


async def test_only_the_operator_changes_the_operators_ban(cluster, routes):
    (_, token), ann = await moderator(cluster, routes), await cluster.player("Ann")
    path = f"/v1/players/{ann.id}"
    assert not (await routes.post(f"{path}/ban", None, token=token))["banned_by_operator"]
    assert (await routes.post(f"{path}/ban", None))["banned_by_operator"]
    for act, body in ("unban", None), ("ban", {"until": "2999-01-01"}):
        assert await routes.refusal("POST", f"{path}/{act}", body, token=token) == FORBIDDEN
    assert not (await routes.post(f"{path}/unban", None))["banned"]


async def test_a_silenced_player_is_told_once(cluster, routes):
    ann, token = await players.register(cluster.context, "Ann")
    for method in "PUT", "PUT", "DELETE":
        await routes.request(method, f"/v1/operator/silenced/{ann.id}")
        assert (await routes.get("/v1/me", token=token))["silenced"] == (method == "PUT")
    assert [one.kind for one in await cluster.notices(ann)] == ["silenced", "unsilenced"]


async def test_staffs_search_ignores_accents(cluster):
    ids = [(await cluster.player(name)).id for name in ("Björn", "Bjørn Þór", "Ann")]
    for part, wanted in {"bjorn": ids[:2], "BJÖRN": ids[:2], "thor": ids[1:2]}.items():
        found, _ = await members.page(
            cluster.context, "all", part, "", 9, Omissions(cluster.context.database)
        )
        assert found == wanted
