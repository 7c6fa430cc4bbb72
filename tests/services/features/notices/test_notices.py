"""Notices are stored once, bounded in number and age, and read through the API."""

import asyncio

import pytest

from engine.table.commands import Kick
from events.redis.connection import Unavailable
from services.features.accounts import players
from services.features.moderation import operator
from services.features.notices import delivery, notices
from services.features.notices.notices import KEPT_MS, MOST_KEPT, MOST_QUESTIONS, News
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.platform.rebuild import rebuild
from tests.services.in_process import Routes

PATH = "/v1/me/notices"


async def kicked(cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob", seats=3)
    await submit(cluster.context, table, ann, Kick(1))
    return bob


async def numbered(cluster, player, numbers, age_ms=0):
    now = await cluster.context.now()
    for number in numbers:
        await notices.post(cluster.context, player.id, News(now - age_ms, str(number), "grant", str(number)))


async def test_a_worker_that_dies_after_storing_a_notice_causes_no_second(cluster, monkeypatch):
    bob, post = await kicked(cluster), notices.post

    async def post_and_die(*arguments, **options):
        await post(*arguments, **options)
        raise SystemError

    with monkeypatch.context() as patched:
        patched.setattr(notices, "post", post_and_die)
        with pytest.raises(SystemError):
            await delivery.deliver(cluster.worker())
    await asyncio.gather(*(delivery.deliver(cluster.worker()) for _ in range(3)))
    assert len(await cluster.notices(bob)) == 1


async def test_letters_for_a_shard_that_is_down_wait_and_hold_up_no_others(cluster, monkeypatch, redis):
    ann, bob, post = await cluster.player("Ann"), await cluster.player("Bob"), notices.post
    monkeypatch.setattr(delivery, "_PAGE", 1)
    for player in ann, ann, bob:
        await operator.grant(cluster.context, player.id, 5, key="")

    async def post_unless_ann(context, player, *news, **options):
        if player == ann.id:
            raise Unavailable("her shard is down")
        await post(context, player, *news, **options)

    with monkeypatch.context() as patched:
        patched.setattr(notices, "post", post_unless_ann)
        assert await delivery.deliver(cluster.worker())
    assert len(await notices.read(cluster.context, bob.id)) == 1
    assert len(await cluster.notices(ann)) == 2
    assert redis.keys("*:outbox:notices") == []


async def test_a_rebuild_neither_drops_a_letter_nor_sends_an_old_one_again(cluster, redis):
    bob = await kicked(cluster)
    await rebuild(cluster.node().database, FEATURES)
    assert len(await cluster.notices(bob)) == 1
    await rebuild(cluster.node().database, FEATURES)
    assert redis.keys("*:outbox:notices") == []


async def test_only_the_latest_are_kept_and_none_for_longer_than_a_month(cluster, redis):
    ann = await cluster.player("Ann")
    await numbered(cluster, ann, ["old"], age_ms=KEPT_MS)
    assert await cluster.notices(ann) == []
    await numbered(cluster, ann, range(MOST_KEPT + 2))
    assert [news.text for news in await cluster.notices(ann)] == list(map(str, range(2, MOST_KEPT + 2)))
    assert 0 < redis.pttl(notices.of(cluster.context, ann.id).key.text) <= KEPT_MS


async def test_they_are_paged_newest_first_and_marked_read_up_to_one(cluster):
    (ann, token), routes = await players.register(cluster.context, "Ann"), Routes(cluster)
    await numbered(cluster, ann, range(5))
    found, _ = await routes.whole(PATH, token=token, limit=2)
    assert [(one["text"], one["read"]) for one in found] == [(text, False) for text in "43210"]
    assert set(found[0]) == {"id", "at", "kind", "text", "read"}

    for through in found[2]["id"], found[4]["id"]:
        assert (await routes.request("PUT", f"{PATH}/read", {"through": through}, token=token)).is_success
    assert [one["read"] for one in (await routes.get(PATH, token=token))["items"]] == [0, 0, 1, 1, 1]

    await routes.request("PUT", f"{PATH}/read", {"through": 2**53 - 1}, token=token)
    await numbered(cluster, ann, ["later"])
    assert [one["read"] for one in (await routes.get(PATH, token=token))["items"]] == [0, 1, 1, 1, 1, 1]
    assert await routes.refusal("PUT", f"{PATH}/read", {"through": "x"}, token=token) == (
        422,
        "invalid_request",
    )
    assert await routes.refusal("GET", PATH, token=None) == (401, "unauthorized")


async def test_the_operators_acts_are_told_with_their_reasons_even_to_the_banned(cluster):
    (ann, token), routes = await players.register(cluster.context, "Ann"), Routes(cluster)
    acts = {"adjustments": {"amount": -30, "reason": "Dumping"}, "grants": {"amount": 1500}, "ban": None}
    for act, body in acts.items():
        await routes.post(f"/v1/players/{ann.id}/{act}", body)
        await cluster.notices(ann)
    assert [(one["kind"], one["text"]) for one in (await routes.get(PATH, token=token))["items"]] == [
        ("banned", "You were banned, which ends your games and entries. Your ISK is kept for you."),
        ("grant", "The operator gave you 1,500 ISK."),
        ("correction", "The operator took 30 ISK from your wallet: “Dumping”"),
    ]
    assert await routes.refusal("GET", "/v1/me", token=token) == (403, "banned")
    assert (await routes.request("DELETE", "/v1/sessions/current", token=token)).status_code == 204
    assert await routes.refusal("GET", PATH, token=token) == (401, "unauthorized")


@pytest.mark.usefixtures("race")
async def test_an_annulled_game_is_told_to_each_of_its_players(cluster):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    table = await cluster.race(ann, bob)
    await Routes(cluster).request(
        "POST", "/v1/operator/annulments", {"reason": "Fixed", "table": table, "game": 1}
    )
    for player in ann, bob:
        [news] = (news for news in await cluster.notices(player) if news.kind == "correction")
        assert (news.text, news.table) == ("The operator annulled a rated game of yours: “Fixed”", table)


async def test_a_challenger_hears_of_each_answer_under_the_opponents_present_name(cluster):
    (ann, anns), (_, bobs) = [await players.register(cluster.context, name) for name in ("Ann", "Bob")]
    routes, offer = Routes(cluster), {"name": "Bob", "settings": {"game": "videtwolle"}, "buy_in": 100}
    for method, suffix, body in ("DELETE", "", None), ("POST", "/accept", {}):
        id = (await routes.request("POST", "/v1/challenges", offer, token=anns)).json()["id"]
        assert (await routes.request(method, f"/v1/challenges/{id}{suffix}", body, token=bobs)).is_success
    assert (await routes.request("PATCH", "/v1/me", {"name": "Robert"}, token=bobs)).is_success
    assert [(one["text"], one.get("table")) for one in (await routes.get(PATH, token=anns))["items"]] == [
        ("Robert accepted your challenge, and you sat down with 100 ISK.", id),
        ("Robert declined your challenge.", None),
    ]
    assert "Bob" not in str(await cluster.notices(ann))


async def test_what_others_can_cause_at_will_pushes_out_nothing_about_isk(cluster):
    ann, now = await cluster.player("Ann"), await cluster.context.now()
    await numbered(cluster, ann, ["ISK"])
    for kind in "question", "game_ended":
        flood = (News(now, f"{kind} {number}", kind, "", str(number)) for number in range(2 * MOST_KEPT))
        await notices.post(cluster.context, ann.id, *flood)
        kept = await cluster.notices(ann)
        assert (kept[0].text, len(kept)) == ("ISK", MOST_KEPT if kind == "game_ended" else 1 + MOST_QUESTIONS)
