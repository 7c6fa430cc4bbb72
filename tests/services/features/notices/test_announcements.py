"""An announcement is stored once, and is in every inbox."""

from msgspec.structs import replace

from events.store.omissions import Omissions
from services.features.accounts import players
from services.features.notices import announcements, notices
from services.features.notices.notices import News
from services.platform.commit.wallets import WALLETS
from tests.services.in_process import Routes

PATH, INBOX = "/v1/operator/announcements", "/v1/me/notices"


async def announce(routes, text, **options):
    reply = await routes.request("POST", PATH, {"text": text}, **options)
    assert reply.status_code == 201, reply.text
    return reply.json()


async def inbox(routes, token):
    return [(one["text"], one["read"]) for one in (await routes.whole(INBOX, token=token, limit=1))[0]]


async def test_it_reaches_every_player_so_far_with_no_write_for_each(cluster, redis):
    tokens, routes = (
        [(await players.register(cluster.context, n))[1] for n in ("Ann", "Bob")],
        Routes(cluster),
    )
    before = set(redis.keys())
    made, again = [await announce(routes, " Finals\non Friday ", key="one") for _ in range(2)]
    assert made == again
    assert not [key for key in set(redis.keys()) - before if "wallet" in str(key)]
    assert [await inbox(routes, token) for token in tokens] == [[("Finals on Friday", False)]] * 2
    newcomer = replace(await cluster.player("Cat"), created_at=made["at"] + 1)
    assert await announcements.inbox(cluster.context, newcomer, Omissions(cluster.context.database)) == []
    assert [act["what"] for act in (await routes.get("/v1/operator/acts"))["items"]] == ["announce"]


async def test_each_player_marks_it_read_for_themselves_among_their_own_notices(cluster):
    (ann, token), (_, other) = [await players.register(cluster.context, name) for name in ("Ann", "Bob")]
    routes, wallet = Routes(cluster), WALLETS.stream(ann.id)
    await announce(routes, "First")
    await notices.post(cluster.context, ann.id, News(await cluster.now(wallet), "gift", "grant", "Her own"))
    await routes.request("PUT", f"{INBOX}/read", {"through": 2**53 - 1}, token=token)
    await announce(routes, "Second")
    assert sorted(await inbox(routes, token)) == [("First", True), ("Her own", True), ("Second", False)]
    assert await inbox(routes, other) == [("Second", False), ("First", False)]


async def test_only_the_latest_are_kept_and_one_can_be_withdrawn(cluster):
    (_, token), routes = await players.register(cluster.context, "Ann"), Routes(cluster)
    for number in range(announcements.MOST_KEPT + 1):
        latest = await announcements.post(cluster.context, str(number), str(number))
    assert (await routes.request("DELETE", f"{PATH}/{latest.id}")).status_code == 204
    assert await routes.refusal("DELETE", f"{PATH}/{latest.id}") == (404, "not_found")
    left = [str(number) for number in range(announcements.MOST_KEPT - 1, 0, -1)]
    assert [text for text, _ in await inbox(routes, token)] == left
    assert [one["text"] for one in (await routes.get(PATH))["items"]] == left


async def test_bad_texts_and_a_reused_key_are_refused(cluster):
    routes = Routes(cluster)
    for text in " ", "x" * 1001, "a\x00b":
        assert await routes.refusal("POST", PATH, {"text": text}) == (422, "invalid_request")
    await announce(routes, "One", key="key")
    assert await routes.refusal("POST", PATH, {"text": "Two"}, key="key") == (409, "id_reused")
