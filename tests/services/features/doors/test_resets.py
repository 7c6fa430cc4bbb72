import asyncio

from services.features.accounts import acts
from tests.client import DAY_MS

OLD, NEW, OTHER = "plum kettle harbour", "quiet lantern orchard", "seven marble ferries"
WRONG = (401, "unauthorized")


async def offer(club, player):
    return await club.post(f"/v1/players/{player['id']}/reset", None)


async def use(club, link, password=NEW, **options):
    body = {"code": link["code"], "password": password}
    return await club.refusal("POST", "/v1/sessions/reset", body, token=None, **options)


async def sign_in(club, password):
    return await club.request("POST", "/v1/sessions", {"name": "Ann", "password": password}, token=None)


async def test_a_link_sets_a_password_once_and_ends_every_other_way_in(club):
    ann = await club.member("Ann")
    kept = (await club.request("PUT", "/v1/me/password", {"password": OLD}, token=ann["token"])).json()
    link = await offer(club, ann)
    assert link["link"] == f"http://here/#/reset/{link['code']}"
    second = (await sign_in(club, OLD)).json()
    assert await use(club, link, "password") == (422, "weak_password")
    login = await club.created("/v1/sessions/reset", {"code": link["code"], "password": NEW}, token=None)
    assert (await club.get("/v1/me", token=login["token"]))["id"] == ann["id"]
    assert login["recovery_code"] != kept["recovery_code"]
    for ended in (ann, second):
        assert await club.refusal("GET", "/v1/me", token=ended["token"]) == WRONG
    assert [(await sign_in(club, one)).status_code for one in (OLD, NEW)] == [401, 201]
    assert await use(club, link, OTHER) == await use(club, link) == WRONG
    [act] = await acts.about(club.context, ann["id"])
    assert (act.by, act.what) == ("operator", "reset_password")


async def test_a_link_ends_after_a_day_a_newer_link_or_a_revocation(club, later):
    ann = await club.member("Ann")
    replaced, revoked = await offer(club, ann), await offer(club, ann)
    assert await use(club, replaced) == WRONG
    await club.post(f"/v1/players/{ann['id']}/revoke", None)
    assert await use(club, revoked) == WRONG
    expired = await offer(club, ann)
    later(club, DAY_MS + 60_000)
    for link in (expired, {"code": "0" * 48}, {"code": ann["token"]}, {"code": ""}):
        assert await use(club, link) == WRONG


async def test_only_one_of_two_at_once_succeeds_and_only_it_can_be_repeated(club):
    link = await offer(club, await club.member("Ann"))

    async def both():
        return await asyncio.gather(use(club, link, NEW, key="one"), use(club, link, OTHER, key="two"))

    first = await both()
    assert sorted(first) == [(201, None), WRONG]
    assert await both() == first


async def test_a_banned_player_can_set_a_password_and_stays_banned(club):
    ann = await club.member("Ann")
    await club.post(f"/v1/players/{ann['id']}/ban", {})
    body = {"code": (await offer(club, ann))["code"], "password": NEW}
    login = await club.created("/v1/sessions/reset", body, token=None)
    assert await club.refusal("GET", "/v1/tables", token=login["token"]) == (403, "banned")
