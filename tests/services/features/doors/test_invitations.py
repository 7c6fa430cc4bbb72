import asyncio

import pytest

from services.features.accounts import acts, invitations
from tests.client import DAY_MS
from tests.services.cluster import befall, lost_reply, lost_request

JOINED, INVALID = (201, None), (403, "invitation_invalid")
KEY = "a key that is long enough"


async def test_the_mode_decides_who_registers(club_in):
    open, invited, closed = map(club_in, ("open", "invited", "closed"))
    invitation = await closed.invite()
    assert await closed.knock("Ann", None) == (403, "registration_closed")
    assert await closed.knock("Ann", invitation) == (403, "registration_closed")
    assert await invited.knock("Ann", None) == (403, "invitation_needed")
    assert await open.knock("Ann", None) == await open.knock("Bob", invitation) == JOINED
    assert await invited.knock("Cy", invitation) == JOINED
    assert await closed.get("/v1/club", token=None) == {"registration": "closed", "openid_provider": None}


async def test_an_invitation_admits_one_player_within_a_week_unless_told_otherwise(club, later):
    first, second = await club.invite(), await club.created("/v1/operator/invitations")
    assert first["link"] == f"http://here/#/join/{first['code']}"
    ann = await club.join("Ann", first)
    assert await club.knock("Bob", first) == INVALID
    listed = await club.listed(first)
    assert (listed["status"], listed["by"]) == ("used_up", None)
    assert listed["admitted"] == [{"id": ann["id"], "name": "Ann"}]
    lasting = await club.invite(expires_at=second["expires_at"] + DAY_MS)
    later(club, 7 * DAY_MS + 60_000)
    assert await club.knock("Bob", second) == INVALID
    assert (await club.listed(second))["status"] == "expired"
    assert await club.knock("Bob", lasting) == JOINED


async def test_bad_terms_are_refused(club):
    for terms in (
        {"uses": 0},
        {"uses": 1001},
        {"expires_at": 1_900_000_000},
        {"expires_at": "soon"},
        {"use": 2},
    ):
        assert await club.refusal("POST", "/v1/operator/invitations", terms) == (422, "invalid_request")


async def test_a_wrong_code_is_refused_before_the_name_is_looked_at(club):
    await club.member("Ann")
    real = await club.invite()
    for code in (real["id"], real["code"][:16] + "0" * 32, "{é}", "f" * 48):
        assert await club.knock("Ann", {"code": code}) == INVALID


async def test_a_refused_name_or_password_takes_no_use(club):
    await club.member("Ann")
    invitation = await club.invite()
    assert await club.knock("Ann", invitation) == (409, "name_taken")
    weak = {"name": "Bob", "password": "short", "invitation": invitation["code"]}
    assert await club.refusal("POST", "/v1/players", weak, token=None) == (422, "invalid_request")
    assert await club.knock("Bob", invitation) == JOINED


async def test_a_crowd_at_two_nodes_gets_exactly_the_uses(club_in):
    nodes = club_in("invited"), club_in("invited")
    invitation = await nodes[0].invite(uses=3)
    names = ["Ann", "Bob", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal"]
    outcomes = await asyncio.gather(*(nodes[at % 2].knock(name, invitation) for at, name in enumerate(names)))
    assert sorted(outcomes) == [JOINED] * 3 + [INVALID] * 5
    assert len((await nodes[0].listed(invitation))["admitted"]) == 3


@pytest.mark.parametrize("mishap", [lost_request, lost_reply])
async def test_a_retried_sign_up_takes_one_use(club, mishap):
    invitation = await club.invite(uses=2)
    befall(club.context, "wallet", mishap)
    await club.knock("Ann", invitation, key=KEY)
    ann = await club.join("Ann", invitation, key=KEY)
    assert await club.knock("Bob", invitation, key=KEY) == JOINED
    assert await club.knock("Cy", invitation, key=KEY) == INVALID
    assert (await club.join("Ann", invitation, key=KEY))["id"] == ann["id"]


async def test_the_use_of_a_sign_up_that_failed_comes_back(club, later):
    invitation = await club.invite()
    befall(club.context, "wallet", lost_request)
    assert await club.knock("Ann", invitation) == (503, "unavailable")
    assert await club.knock("Bob", invitation) == INVALID
    later(club, 2 * 60_000)
    assert await club.knock("Bob", invitation) == JOINED
    assert await club.knock("Ann", invitation) == INVALID


async def test_making_and_revoking_are_recorded_once_and_no_code_is_stored(club, redis):
    path, terms = "/v1/operator/invitations", {"uses": 5}
    invitation = await club.created(path, terms, key="k", reason="The chess evening")
    assert await club.created(path, terms, key="k") == invitation
    assert await club.refusal("POST", path, {"uses": 6}, key="k") == (409, "id_reused")
    ann = await club.join("Ann", invitation)
    for _ in range(2):
        assert (await club.request("DELETE", f"{path}/{invitation['id']}")).status_code == 204
    assert await club.refusal("DELETE", f"{path}/abc") == (404, "not_found")
    assert await club.knock("Bob", invitation) == INVALID
    assert (await club.get("/v1/me", token=ann["token"]))["name"] == "Ann"
    recorded = (await acts.page(club.context, "", 10)).items
    assert sorted((act.what, act.detail, act.reason) for act in recorded) == [
        ("invite", invitation["id"], "The chess evening"),
        ("revoke_invitation", invitation["id"], None),
    ]
    stored = repr([redis.hgetall(key) for key in redis.keys("*:invitations")])
    assert invitation["id"] in stored
    assert invitation["code"][16:] not in stored


async def test_the_list_comes_in_pages(club):
    made = {(await club.invite())["id"] for _ in range(5)}
    items, _ = await club.whole("/v1/operator/invitations", limit=2)
    assert sorted(one["id"] for one in items) == sorted(made)
    assert items == sorted(items, key=lambda one: -one["created_at"])


async def test_a_members_invitation_leads_to_their_table_and_is_traced_to_them(club):
    ann = await club.member("Ann")
    table = await club.table(ann)
    invitation = await club.invite_to(table, ann)
    assert invitation["link"] == f"http://here/#/join/{invitation['code']}/{table}"
    bob, _ = await club.join("Bob", invitation), await club.join("Cy", invitation)
    assert await club.knock("Dee", invitation) == INVALID
    listed = await club.listed(invitation)
    assert (listed["by"], listed["table"]) == ({"id": ann["id"], "name": "Ann"}, table)
    assert (await club.get(f"/v1/players/{bob['id']}"))["invited_by"] == listed["by"]


async def test_members_invite_only_where_registration_is_by_invitation(club_in):
    open, closed = club_in("open"), club_in("closed")
    ann = await open.member("Ann")
    path = f"/v1/tables/{await open.table(ann)}/invitations"
    assert await open.refusal("POST", path, token=ann["token"]) == (409, "registration_open")
    assert await closed.refusal("POST", path, token=ann["token"]) == (403, "registration_closed")


async def test_a_member_brings_in_ten_newcomers_in_thirty_days(club, later):
    ann = await club.member("Ann")
    table = await club.table(ann, seats=4)
    made = [await club.invite_to(table, ann) for _ in range(3)]
    outcomes = await asyncio.gather(*(club.knock("x" * (at + 1), made[at % 3]) for at in range(12)))
    assert sorted(outcomes) == [JOINED] * 10 + [INVALID] * 2
    path = f"/v1/tables/{table}/invitations"
    assert await club.refusal("POST", path, token=ann["token"]) == (409, "too_many_invited")
    later(club, 31 * DAY_MS)
    assert await club.knock("Bob", await club.invite_to(table, ann)) == JOINED


async def test_a_members_oldest_unused_invitation_gives_way_to_a_new_one(club):
    ann = await club.member("Ann")
    table = await club.table(ann)
    await club.join("Bob", used := await club.invite_to(table, ann))
    oldest, kept, *_ = [await club.invite_to(table, ann) for _ in range(invitations.MOST_UNUSED + 1)]
    assert await club.knock("Cy", oldest) == INVALID
    assert await club.knock("Cy", kept) == await club.knock("Dee", used) == JOINED


async def test_a_ban_suspends_the_invitation_that_the_player_came_by_and_those_that_they_made(club):
    shared = await club.invite(uses=10)
    ann = await club.join("Ann", shared)
    own = await club.invite_to(await club.table(ann), ann)
    await club.post(f"/v1/players/{ann['id']}/ban", {})
    for invitation in (shared, own):
        assert await club.knock("Ann again", invitation) == INVALID
        listed = await club.listed(invitation)
        assert (listed["status"], listed["banned"]) == ("suspended", [{"id": ann["id"], "name": "Ann"}])
    await club.post(f"/v1/players/{ann['id']}/unban", {})
    assert await club.knock("Bob", shared) == await club.knock("Cy", own) == JOINED


async def test_a_silence_suspends_invitations_as_a_ban_does_and_outlasts_an_erasure(club):
    shared = await club.invite(uses=20)
    ann = await club.join("Ann", shared)
    own = await club.invite_to(table := await club.table(ann), ann)
    await club.request("PUT", silence := f"/v1/operator/silenced/{ann['id']}")
    assert await club.refusal("POST", f"/v1/tables/{table}/invitations", token=ann["token"]) == (
        403,
        "silenced",
    )
    assert await club.knock("Ann again", own) == INVALID
    await club.request("DELETE", "/v1/me", token=ann["token"])
    assert await club.knock("Ann again", shared) == INVALID
    assert [one["id"] for one in (await club.listed(shared))["silenced"]] == [ann["id"]]
    await club.request("DELETE", silence)
    assert await club.knock("Bob", shared) == JOINED


async def test_while_a_member_is_banned_those_whom_they_invited_invite_nobody(club):
    ann = await club.member("Ann")
    twin = await club.join("Twin", await club.invite_to(await club.table(ann), ann))
    earlier = await club.invite_to(table := await club.table(twin), twin)
    await club.post(f"/v1/players/{ann['id']}/ban", {})
    refusal = await club.refusal("POST", f"/v1/tables/{table}/invitations", token=twin["token"])
    assert (refusal, await club.knock("Ann again", earlier)) == ((403, "invitations_suspended"), INVALID)
    assert (await club.listed(earlier))["banned"] == [{"id": ann["id"], "name": "Ann"}]
    await club.post(f"/v1/players/{ann['id']}/unban", {})
    assert await club.knock("Bob", earlier) == JOINED
