"""Guests who never played expire."""

import pytest
from structlog.testing import capture_logs

from engine import wallet
from engine.messages import SERVICE, Lane, Order
from engine.table.commands import Leave, Sit
from engine.table.settings import DAY_MS
from engine.wallet import deciding
from engine.wallet.commands import ExpireGuest, KeepGuest
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from events.store.due import Lease
from services.features.accounts import accounts, lookalikes, names, players
from services.features.accounts.accounts import Account
from services.features.moderation import operator
from services.features.registry import FEATURES, WORK
from services.features.tables.tables import submit
from services.platform.commit.wallets import WALLETS
from services.platform.rebuild import rebuild
from services.platform.work.due_work import DueWork
from tests.services.cluster import BUY_IN
from tests.services.in_process import Routes


@pytest.fixture
def a_month_later(cluster, monkeypatch):
    async def a_month_later(player):
        with monkeypatch.context() as patch:
            patch.setattr(deciding, "GUEST_LASTS_MS", -1000)
            await cluster.work(WALLETS.stream(player), Lane.CHORE)
        return (await cluster.node().wallets.read(player)).state

    return a_month_later


async def register(routes, name, **more):
    reply = await routes.request("POST", "/v1/players", {"name": name, **more}, token=None)
    assert reply.status_code == 201, reply.text
    return reply.json()


@pytest.mark.parametrize("visit_day", [1, 6, 7, 36])
def test_a_guest_lasts_thirty_days_from_any_visit_and_no_more_than_37(visit_day):
    guest = wallet.create("a" * 16, "hash", 100, now=0, is_guest=True).state
    if deciding.needs_renewing(guest, visit_day * DAY_MS):
        guest = wallet.decide(guest, Order(SERVICE, KeepGuest()), visit_day * DAY_MS).state
    [due] = wallet.due(guest)
    assert 30 <= due.at // DAY_MS - visit_day <= 37
    assert wallet.decide(guest, Order(SERVICE, ExpireGuest()), due.at - 1).code == "nothing_due"
    assert wallet.decide(guest, Order(SERVICE, ExpireGuest()), due.at).state.expired


async def test_an_expired_guest_loses_their_logins_and_names_and_passes_nothing_on(cluster, a_month_later):
    routes = Routes(cluster)
    first = await register(routes, "Ann")
    await routes.request("PATCH", "/v1/me", {"name": "Will"}, token=first["token"])
    assert await cluster.due_at(WALLETS.stream(first["id"]), Lane.CHORE)
    assert (await a_month_later(first["id"])).expired

    assert await routes.refusal("GET", "/v1/me", token=first["token"]) == (401, "unauthorized")
    assert await routes.refusal("POST", f"/v1/players/{first['id']}/revoke") == (409, "player_expired")
    assert (
        (await routes.get("/v1/players"))["items"]
        == (await routes.get("/v1/players", name="Ann"))["items"]
        == []
    )
    assert (await routes.get(f"/v1/players/{first['id']}/profile"))["expired"]
    assert await lookalikes.claimants(cluster.context, "Will") == []
    assert await cluster.due_at(WALLETS.stream(first["id"]), Lane.CHORE) is None

    second = await register(routes, "Ann")
    await a_month_later(second["id"])
    third = await register(routes, "ann")
    await register(routes, "Wi1l")
    assert len({first["id"], second["id"], third["id"]}) == 3
    assert (await routes.get("/v1/players", name="Ann"))["items"] == [{"id": third["id"], "name": "ann"}]
    assert await routes.refusal("POST", "/v1/players", {"name": "ANN"}, token=None) == (409, "name_taken")
    rebuilt = await rebuild(cluster.node().database, FEATURES)
    assert (rebuilt.written, rebuilt.removed, await cluster.in_transit()) == (0, 0, 0)


async def test_a_visit_is_logged_only_once_a_week_has_passed(cluster, monkeypatch):
    routes = Routes(cluster)
    token = (await register(routes, "Ann"))["token"]
    assert (await routes.get("/v1/me", token=token))["seq"] == 2
    monkeypatch.setattr(deciding, "RENEW_GUEST_AFTER_MS", -1000)
    assert (await routes.get("/v1/me/events", token=token))["items"][-1]["type"] == "guest_kept"


@pytest.mark.parametrize(
    "reason", ["sat down", "set a password", "was granted ISK", "is a bot", "came before expiry did"]
)
async def test_nobody_else_expires(cluster, a_month_later, reason):
    context, id = cluster.context, "a" * 16
    if reason == "came before expiry did":
        await context.wallets.create(id, lambda time: wallet.create(id, "hash", 1, time.now))
    else:
        id = (ann := (await players.register(context, "Ann"))[0]).id
    if reason == "sat down":
        table = await cluster.table(ann)
        for command in Sit(BUY_IN), Leave():
            await submit(context, table, ann, command)
    elif reason == "set a password":
        await accounts.of(context, id).update(lambda _: Account(password_hash="hash"))
    elif reason == "is a bot":
        await players.declare_bot(context, id)
    elif reason == "was granted ISK":
        await operator.grant(context, id, 1, key="")
    assert not (await a_month_later(id)).expired
    assert await cluster.due_at(WALLETS.stream(id), Lane.CHORE) is None


async def test_an_outage_does_not_put_guests_ahead_of_players_clocks(cluster):
    """After an outage, all that is in the lane of clocks falls due at once."""
    guest = await cluster.player("Ann")
    assert [due.lane for due in wallet.due(guest)] == [Lane.CHORE]


async def test_whoever_takes_an_expired_name_is_found_without_the_archive(cluster, a_month_later, folder):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    await a_month_later((await cluster.player("Gus")).id)
    _, [gus] = await cluster.seated("Gus")
    await cluster.archive()
    with folder.cut_off():
        assert (await names.find(cluster.node(), "gus")).id == gus.id


async def test_work_that_needs_the_archive_backs_off_while_that_is_away(cluster, folder):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    stream, worker = WALLETS.stream((await cluster.player("Gus")).id), DueWork(cluster.worker(), WORK)
    await cluster.archive()
    with folder.cut_off(), capture_logs() as logs:
        for _ in range(3):
            await worker.run([Lease(stream.shard, Lane.CHORE, stream.name, ends_at=0)])
    assert [line["backoff_ms"] for line in logs if line["event"] == "archive_unavailable"] == [
        1000,
        2000,
        4000,
    ]
