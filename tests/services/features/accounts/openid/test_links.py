"""Which player a login belongs to."""

import asyncio
import re
from itertools import count

import pytest

from engine.messages import Lane
from engine.wallet import deciding
from events.redis.connection import Unavailable
from events.store.documents import Document
from services.features.accounts import silence
from services.features.backups import restoring, taking
from services.platform.commit.wallets import WALLETS
from tests.services.cluster import Cluster
from tests.services.features.accounts.openid.mock_provider import MockProvider, Node
from tests.traces import Traces

LINKED = 200, None
PASSWORD = "plum kettle harbour"


@pytest.mark.parametrize("registration", ["open", "invited", "closed"])
async def test_a_first_visit_registers_and_the_subject_alone_says_who_it_is(cluster, provider, registration):
    node, email = Node(cluster, provider, registration=registration), "ann@example.org"
    ann = await node.sign_in(provider.token(preferred_username="Ann", email=email))
    again = await node.sign_in(provider.token(preferred_username="Changed", email="new@example.org"))
    other = await node.sign_in(provider.token("someone else", email=email, email_verified=True))
    assert (again["id"], again["name"]) == (ann["id"], "Ann")
    assert other["id"] != ann["id"]
    me = await node.get("/v1/me", token=ann["token"])
    assert (me["has_openid"], me["has_password"], me["balance"]) == (True, False, 10_000)
    assert len((await node.get("/v1/sessions", token=ann["token"]))["items"]) == 2


async def test_the_same_subject_at_a_new_issuer_is_a_stranger_until_it_is_linked(cluster, node, provider):
    ann = await node.sign_in(provider.token())
    async with MockProvider().running() as successor:
        moved = Node(cluster, successor)
        assert (await moved.sign_in(successor.token()))["id"] != ann["id"]
        assert not (await moved.get("/v1/me", token=ann["token"]))["has_openid"]
        assert await moved.link(ann, successor.token("new")) == LINKED
        assert (await moved.sign_in(successor.token("new")))["id"] == ann["id"]


async def test_a_new_player_gets_a_free_name_and_never_an_email_address(node, provider):
    await node.register("Ann")
    for number, (claims, expected) in enumerate(
        [
            ({"preferred_username": "Ann"}, r"Ann \d{4}"),
            ({"preferred_username": "bob@example.org", "given_name": "Bob", "name": "Bob Stone"}, "Bob"),
            ({"nickname": 7, "name": "x" * 500}, "x{64}"),
            ({"name": "\u3164"}, r"Player \d{8}"),
            ({"name": "a\u202eb", "email": "cy@example.org"}, r"Player \d{8}"),
        ]
    ):
        assert re.fullmatch(expected, (await node.sign_in(provider.token(str(number), **claims)))["name"])
    token = provider.token(name="Suggested")
    assert await node.turned_away(token, name="ann") == (409, "name_taken")
    assert (await node.sign_in(token, name="Chosen"))["name"] == "Chosen"


async def test_a_guest_who_links_keeps_their_player_and_never_expires(cluster, node, provider, monkeypatch):
    guest, token = await node.register("Ann"), provider.token()
    assert [await node.link(guest, token) for _ in range(2)] == [LINKED, LINKED]
    assert await node.turned_away(token) == (401, "unauthorized")
    monkeypatch.setattr(deciding, "GUEST_LASTS_MS", -1000)
    await cluster.work(WALLETS.stream(guest["id"]), Lane.CHORE)
    assert not (await cluster.node().wallets.read(guest["id"])).state.may_expire
    assert (await node.sign_in(provider.token()))["id"] == guest["id"]


async def test_a_link_needs_the_password_a_good_token_and_a_free_login(node, provider):
    ann, bob = await node.register("Ann", password=PASSWORD), await node.register("Bob")
    assert await node.link(ann, token := provider.token()) == (403, "wrong_password")
    assert await node.link(bob, provider.token(aud="another-app")) == (403, "wrong_id_token")
    assert await node.link(ann, token, password=PASSWORD) == LINKED
    assert await node.link(bob, token) == (403, "wrong_id_token")
    assert await node.link(bob, provider.token()) == (409, "login_taken")
    assert await node.link(bob, provider.token("bob")) == LINKED
    assert await node.link(bob, provider.token("bob's other")) == (409, "already_linked")


async def test_a_login_has_one_player_when_nodes_race(cluster, node, provider):
    nodes = [node, Node(cluster, provider)]
    guests = [await node.register(name) for name in ("Bob", "Cy")]
    outcomes = await asyncio.gather(
        *(one.link(guest, provider.token("shared")) for one, guest in zip(nodes, guests, strict=True))
    )
    assert set(outcomes) == {LINKED, (409, "login_taken")}
    firsts = await asyncio.gather(*(one.sign_in(provider.token(name="Ann")) for one in nodes))
    assert firsts[0]["id"] == firsts[1]["id"]
    token = provider.token()
    assert {reply.status_code for reply in await asyncio.gather(*(one.offer(token) for one in nodes))} == {
        201,
        401,
    }


@pytest.fixture
def dying(monkeypatch):
    """Makes a request, in which every change to a document fails after the first few."""

    async def dying(request, changes):
        update, made = Document.update, count()

        async def failing(document, change):
            if next(made) >= changes:
                raise Unavailable("the node died")
            return await update(document, change)

        with monkeypatch.context() as patch:
            patch.setattr(Document, "update", failing)
            return await request

    return dying


async def test_a_first_visit_that_is_cut_short_at_any_step_is_finished_by_the_next(node, provider, dying):
    for changes in count():
        name = f"Ann{'e' * changes}"
        outcome = await dying(node.turned_away(provider.token(name, name=name)), changes)
        assert (await node.sign_in(provider.token(name, name=name)))["name"] == name
        if outcome[0] == 201:
            break
    wallets = [one async for one in node.context.reader.streams_in_redis() if one.type == WALLETS.name]
    assert len(wallets) == changes + 1 > 4


async def test_a_link_that_is_cut_short_at_any_step_is_made_or_not_made(node, provider, dying):
    for changes in count():
        guest = await node.register(name := f"Ann{'e' * changes}")
        outcome = await dying(node.link(guest, provider.token(name)), changes)
        is_linked = (await node.get("/v1/me", token=guest["token"]))["has_openid"]
        assert ((await node.sign_in(provider.token(name)))["id"] == guest["id"]) == is_linked
        if outcome == LINKED:
            break
    assert is_linked


@pytest.mark.parametrize("way", ["revocation", "reset link", "recovery code"])
async def test_taking_an_account_back_removes_its_link_and_the_owner_can_link_again(node, provider, way):
    ann, new = await node.register("Ann", password=PASSWORD), "walnut ferry lantern"
    assert await node.link(ann, provider.token(), password=PASSWORD) == LINKED
    if way == "revocation":
        reply = await node.request("POST", f"/v1/players/{ann['id']}/revoke")
    elif way == "reset link":
        code = (await node.request("POST", f"/v1/players/{ann['id']}/reset")).json()["code"]
        reply = await node.request("POST", "/v1/sessions/reset", {"code": code, "password": new})
    else:
        recovery = {"name": "Ann", "recovery_code": ann["recovery_code"], "password": new}
        reply = await node.request("POST", "/v1/sessions/recovery", recovery)
    ann["token"] = reply.json()["token"]
    assert await node.turned_away(provider.token()) == (409, "login_unlinked")
    assert await node.link(ann, provider.token(), password=new) == LINKED
    assert (await node.sign_in(provider.token()))["id"] == ann["id"]


@pytest.mark.parametrize("steps", ["ban revoke", "revoke ban", "erase ban", "revoke erase ban"])
async def test_a_ban_holds_a_login_that_is_no_longer_linked(cluster, provider, steps):
    node = Node(cluster, provider, registration="closed")
    ann = await node.sign_in(provider.token())
    for step in steps.split():
        if step == "erase":
            await node.request("DELETE", "/v1/me", token=ann["token"])
        elif step == "revoke":
            ann = await node.post(f"/v1/players/{ann['id']}/revoke", None)
        else:
            await node.post(f"/v1/players/{ann['id']}/ban", {})
    refused = (await node.offer(provider.token())).json()
    assert (refused["code"], refused["detail"]) == ("banned", "You are banned from this service.")


async def test_a_silence_passes_to_the_logins_next_player(cluster, node, provider, dying):
    ann = await node.sign_in(provider.token())
    await node.request("PUT", f"/v1/operator/silenced/{ann['id']}")
    await node.request("DELETE", "/v1/me", token=ann["token"])
    await cluster.work(WALLETS.stream(ann["id"]), Lane.CHORE)
    await dying(node.turned_away(provider.token()), 1)
    again = await node.sign_in(provider.token(), name="Rude words")
    assert re.fullmatch(r"Player \d{8}", again["name"])
    assert await silence.is_silenced(node.context, again["id"])


async def test_the_export_shows_the_link_and_erasure_removes_it(node, provider, redis):
    ann = await node.sign_in(provider.token())
    link = (await node.get("/v1/me/export", token=ann["token"]))["openid"]
    assert (link["issuer"], link["subject"]) == (provider.url, "ann-at-work")
    await node.request("DELETE", "/v1/me", token=ann["token"])
    assert Traces("ann-at-work").in_redis(redis) == []
    assert (await node.sign_in(provider.token()))["id"] != ann["id"]


async def test_a_ban_holds_the_login_through_an_erasure_until_it_is_lifted(cluster, node, provider, redis):
    ann, guest = await node.sign_in(provider.token()), await node.register("Guest")
    await node.post(f"/v1/players/{ann['id']}/ban", {})
    assert await node.turned_away(provider.token()) == (403, "banned")
    await node.request("DELETE", "/v1/me", token=ann["token"])
    await cluster.work(WALLETS.stream(ann["id"]), Lane.CHORE)
    assert Traces("ann-at-work").in_redis(redis) == []
    assert await node.turned_away(provider.token()) == (403, "banned")
    assert await node.link(guest, provider.token()) == (403, "banned")
    await node.post(f"/v1/players/{ann['id']}/unban", None)
    assert (await node.sign_in(provider.token()))["id"] != ann["id"]


async def test_a_backup_keeps_the_link(cluster, node, provider, redis_url, tmp_path):
    ann = await node.sign_in(provider.token())
    await taking.take(cluster.node().database, backups := tmp_path / "backups")
    copy = Cluster(f"{redis_url}/1")
    try:
        await restoring.restore(copy.node().database, copy.context.settings, restoring.chosen(backups, None))
        assert (await Node(copy, provider).sign_in(provider.token()))["id"] == ann["id"]
    finally:
        await copy.close()
