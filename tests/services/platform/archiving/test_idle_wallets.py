"""An idle wallet goes to the archive whole, and comes back when its player does."""

import asyncio

import pytest

from engine.messages import OPERATOR, Lane, Order
from engine.table.commands import AddBot, Close, Leave, Sit
from engine.videtwolle.messages import Ready
from engine.wallet.deciding import RESTATE_EVERY
from events.redis.keys import SHARDS
from events.store import due
from events.store.archive import catalog, returning, schedule, writer
from events.store.archive.schedule import Retention
from services.features.accounts import players, sessions, visits
from services.features.backups import restoring, taking
from services.features.moderation import operator
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.archiving.archiver import Archiver
from services.platform.commit import wallets
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.errors import Unauthorized
from services.platform.rebuild import rebuild
from tests.services.cluster import BUY_IN, GRANT
from tests.services.in_process import Routes


class Visitor:
    """Ann has sat at a table, and left it."""

    async def come(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        self.wallet, self.token = await players.register(cluster.context, "Ann")
        self.stream, self.table = WALLETS.stream(self.wallet.id), await cluster.table(self.wallet)
        await submit(cluster.context, self.table, self.wallet, Sit(BUY_IN, id="first"))
        await submit(cluster.context, self.table, self.wallet, Leave())
        return self

    async def keys_in_redis(self):
        return await self.cluster.call(self.stream, "EXISTS", self.stream.key, self.stream.idempotency_keys)

    async def meets_a_worker(self):
        """One that archives play the moment that it is finished."""
        await asyncio.sleep(0.002)
        database = self.cluster.context.database
        held = await due.claim(
            database, self.stream.shard, schedule.LANE, self.stream.name, schedule.LEASE_MS
        )
        return await Archiver(database, self.folder.url).archive(held, Retention(0, 0))

    def visits(self, node=None):
        return sessions.authenticate(node or self.cluster.node(), self.token)

    async def plays_without_the_archive(self):
        with self.folder.cut_off():
            before = (await self.visits()).balance
            await submit(self.cluster.node(), self.table, self.wallet, Sit(BUY_IN, id="second"))
            assert (await self.visits()).balance == before - BUY_IN
            await submit(self.cluster.node(), self.table, self.wallet, Leave())
            assert (await self.visits()).balance == before


@pytest.fixture
async def ann(cluster, folder):
    return await Visitor().come(cluster, folder)


@pytest.fixture
def _no_commit_is_recent(monkeypatch):
    monkeypatch.setattr(wallets, "RECENT_MS", -wallets.DAY_MS)
    monkeypatch.setattr(visits, "DAY_MS", -1000)


@pytest.mark.parametrize("is_cached", [False, True])
async def test_it_leaves_whole_and_comes_back_unchanged_with_its_player(cluster, ann, is_cached):
    node = cluster.node()
    before = await ann.visits(node), await ann.visits(node)
    await cluster.archive()
    assert await ann.keys_in_redis() == 0
    assert await ann.visits(node if is_cached else None) == before[0]
    assert await ann.keys_in_redis() == 2
    await ann.plays_without_the_archive()
    rebuilt = await rebuild(cluster.node().database, FEATURES)
    assert (rebuilt.written, rebuilt.removed, await cluster.in_transit()) == (0, 0, 0)


async def test_a_wrong_token_or_a_strangers_look_leaves_it_in_the_archive(cluster, ann):
    await cluster.archive()
    with pytest.raises(Unauthorized):
        await sessions.authenticate(cluster.node(), ann.token + "x")
    assert (await Routes(cluster).get(f"/v1/players/{ann.wallet.id}/profile"))["name"] == "Ann"
    assert await ann.keys_in_redis() == 0


async def test_a_commit_brings_it_back_and_an_old_one_is_not_applied_twice(cluster, ann):
    for key in range(RESTATE_EVERY):
        await operator.grant(cluster.context, ann.wallet.id, 1, key=str(key))
        if key % 30 == 0:
            await cluster.archive()
    await cluster.archive()
    await submit(cluster.node(), ann.table, ann.wallet, Sit(BUY_IN, id="first"))
    await cluster.archive()
    await operator.grant(cluster.node(), ann.wallet.id, 1, key="0")
    assert (await cluster.wallet(ann.wallet)).balance == GRANT + RESTATE_EVERY
    assert (await cluster.context.reader.first_in_redis(ann.stream)).seq > 1
    await ann.plays_without_the_archive()


async def test_a_lost_old_segment_shuts_nobody_out(cluster, ann, folder):
    await cluster.archive()
    [oldest] = folder.names(ann.wallet.id)
    for _ in range(RESTATE_EVERY // 2):
        await operator.grant(cluster.context, ann.wallet.id, 1, key="")
    await cluster.archive()
    folder.delete(oldest)
    await ann.visits()
    await ann.plays_without_the_archive()


async def test_a_worker_leaves_it_for_a_week_after_its_last_commit(cluster, ann):
    at = (await cluster.wallet(ann.wallet)).at
    assert await cluster.due_at(ann.stream, schedule.LANE) > at + wallets.RECENT_MS
    assert (await ann.meets_a_worker()).next_since > at + wallets.RECENT_MS
    await ann.plays_without_the_archive()


@pytest.mark.usefixtures("_no_commit_is_recent")
async def test_a_visit_keeps_it_for_a_week_and_its_copy_then_goes_with_no_new_segment(cluster, ann, folder):
    assert (await ann.meets_a_worker()).segments == 1
    await ann.visits()
    assert await cluster.due_at(ann.stream, schedule.LANE) <= await cluster.now(ann.stream)
    assert (await ann.meets_a_worker()).next_since > await cluster.now(ann.stream) + visits.RECENT_MS
    assert await ann.keys_in_redis() == 2

    await cluster.call(ann.stream, "DEL", ann.stream.beside(returning.FAMILY).text)  # as the week ends
    assert (await ann.meets_a_worker()).next_since is None
    assert (await ann.keys_in_redis(), len(folder.names(ann.wallet.id))) == (0, 1)


async def test_a_wallet_with_a_seat_stays(cluster, ann):
    await submit(cluster.context, ann.table, ann.wallet, Sit(BUY_IN))
    await cluster.archive()
    assert (await ann.keys_in_redis(), await catalog.last(cluster.context.database, ann.stream)) == (2, None)


async def test_a_player_who_sits_down_while_it_is_being_archived_does_not_need_the_archive(
    cluster, ann, folder, monkeypatch
):
    async def put(*arguments, put=writer.put):
        await submit(cluster.node(), ann.table, ann.wallet, Sit(BUY_IN))
        return await put(*arguments)

    monkeypatch.setattr(writer, "put", put)
    assert (await cluster.archive()).segments == 1
    with folder.cut_off():
        assert (await ann.visits()).tables == [ann.table]


@pytest.mark.parametrize("is_during", [False, True], ids=["before", "during"])
async def test_a_backup_counts_a_wallet_that_came_back_as_being_in_redis(
    cluster, ann, tmp_path, monkeypatch, is_during
):
    async def extensions(*_):
        await ann.visits()
        await submit(cluster.node(), ann.table, ann.wallet, Sit(BUY_IN))
        return {ann.stream: (await cluster.context.reader.head(ann.stream))[0]}

    await cluster.archive()
    if is_during:
        monkeypatch.setattr(taking.cut, "extensions", extensions)
    else:
        await ann.visits()
    await taking.take(cluster.node().database, tmp_path / "backups")
    inventory = restoring.Inventory(restoring.chosen(tmp_path / "backups", None))
    assert inventory.extent(ann.stream).archived == 0
    inventory.close()


async def test_a_visitor_who_played_three_bots_leaves_one_key_and_a_few_entries(cluster, redis):
    table, [ann] = await cluster.seated("Ann", seats=4, pause_ms=0)  # so that the bots move at once
    for _ in range(3):
        await submit(cluster.context, table, ann, AddBot())
    await submit(cluster.context, table, ann, Ready())
    while (await cluster.state(table)).status == "playing":
        await cluster.work(TABLES.stream(table), Lane.BOT, cluster.context)
    await orders.to_table(cluster.context, table, Order(OPERATOR, Close()))
    for lane in Lane.CHORE, Lane.TRANSFER:
        await cluster.work(TABLES.stream(table), lane)
    await cluster.journal()
    await cluster.notices(ann)
    await cluster.archive()

    [inbox] = redis.keys("*:notices:*")
    assert redis.ttl(inbox) > 0
    indexes = sorted(key.decode().partition(":index:")[2] for key in redis.keys("*:index:*"))
    assert indexes == [f"history:{ann.id}", "lobby:videtwolle:closed", "names"]
    assert [key for key in redis.keys("*:log:*") if b"journal" not in key] == []
    assert redis.keys("*:segments:*") + redis.keys("*:receipts:[tw]*") == []
    assert sum(redis.zcard(shard.due(lane)) for shard in SHARDS for lane in (*Lane, schedule.LANE)) == 0
    routes = Routes(cluster)
    assert [one["id"] for one in (await routes.get("/v1/tables", status="closed"))["items"]] == [table]
    [game] = (await routes.get(f"/v1/tables/{table}/games"))["items"]
    for one in game["players"]:
        assert (await routes.get(f"/v1/players/{one['player']}/games"))["items"][0]["table"] == table
