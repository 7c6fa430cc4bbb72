"""Taking and finding names while shards are down, and the claims that make it safe."""

import pytest

from engine.messages import Refusal
from events.redis.connection import Unavailable
from events.redis.keys import SHARDS, Key
from services.features.accounts import directory, lookalikes, name_claims, names, players
from services.features.accounts.credentials import Client
from services.features.registry import FEATURES, MIGRATIONS
from services.platform import migrations
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.errors import TryLater
from services.platform.rebuild import rebuild
from tests.services.cluster import befall, lost_reply, lost_request, refusal, running
from tests.shards import home, key_for, needs

THIRD = SHARDS[:5]
FAKE_ANN = "\u0410nn"


async def forget_claims(cluster):
    for shard in SHARDS:
        await cluster.context.database.call(shard, "DEL", shard.key(name_claims.FAMILY).text)


async def test_a_name_needs_only_the_shards_of_its_skeletons(cluster):
    await cluster.migrate()
    wanted = [f"Player {number}" for number in range(100, 140)]
    with cluster.without(*THIRD):
        http = cluster.http()
        replies = {name: await http.post("/v1/players", json={"name": name}) for name in wanted}
    expected = {name: 201 if needs(name).isdisjoint(THIRD) else 503 for name in wanted}
    assert {name: reply.status_code for name, reply in replies.items()} == expected
    assert set(expected.values()) == {201, 503}
    for name in (name for name in wanted if expected[name] == 503):
        assert "Choose another name" in replies[name].json()["detail"]
        assert await cluster.name_of(await cluster.player(name)) == name


async def test_no_shards_loss_lets_a_name_or_its_imitation_be_taken_twice(cluster):
    await cluster.renamed(await cluster.player("Ann"), "Vera")
    eve = await cluster.player("Eve")
    for shard in SHARDS:
        with cluster.without(shard):
            node = cluster.node()
            for name in ("ANN", FAKE_ANN, "vera", "Ver\u0430"):
                for taking in (players.register(node, name), players.rename(node, eve.id, name)):
                    with pytest.raises((Unavailable, Refusal)):
                        await taking


async def test_a_name_is_found_with_only_the_shards_of_its_player_and_skeletons(cluster):
    ann = await cluster.renamed(await cluster.player("Ann"), name := "Anya")
    with cluster.with_only(home("Ann"), *needs(name)):
        assert await names.find(cluster.node(), name) == ann
    with cluster.without(home("Ann")), pytest.raises(Unavailable):  # and not "nobody has that name"
        await names.find(cluster.node(), name)


async def test_a_repeated_sign_up_needs_no_further_shard_and_survives_the_upgrade(cluster):
    await cluster.migrate()
    database, client = cluster.context.database, Client("here", "", None)

    async def sign_up():
        return (await players.sign_up(cluster.node(), client, "Ann", None, key_for("Ann"))).wallet.id

    with cluster.with_only(home("Ann"), *needs("Ann")):
        assert (id := await sign_up()) == await sign_up()
    [key] = [key async for key in database.scan("*:sign-up:*")]
    older = Key.named(key.partition("}:")[2])
    assert older.text != key
    await database.call(older.shard, "RENAME", key, older.text)
    assert await sign_up() == id


async def test_a_claim_whose_commit_never_came_holds_no_name(cluster):
    befall(cluster.context, "wallet", lost_request)
    with pytest.raises(Unavailable) as raised:
        await cluster.player("Ann")
    assert not isinstance(raised.value, TryLater)  # it may have worked, so the advice is to repeat it
    assert len(await lookalikes.claimants(cluster.context, "Ann")) == 1
    assert await cluster.name_of(await cluster.player(FAKE_ANN)) == FAKE_ANN
    assert await refusal(cluster.player("Ann")) == "name_taken"


async def test_a_retry_names_the_wallet_that_a_dead_node_opened_and_opens_no_other(cluster):
    befall(cluster.context, "wallet", lost_reply)
    with pytest.raises(Unavailable):
        await cluster.player("Ann")
    ann = await cluster.player("Ann")
    assert await cluster.context.reader.streams() == [WALLETS.stream(ann.id)]
    assert await cluster.name_of(ann) == "Ann"


async def test_a_view_shows_a_player_by_their_id_while_their_shard_is_down(cluster):
    table, people = await cluster.seated("Ann", "Bob")
    away = next(one for one in people if WALLETS.stream(one.id).shard != TABLES.stream(table).shard)
    with cluster.without(WALLETS.stream(away.id).shard):
        view = (await cluster.http().get(f"/v1/tables/{table}")).json()
    assert view["seats"][people.index(away)]["name"] == f"Player {away.id[:6]}"


async def test_rebuild_restores_claims_that_work_with_shards_down(cluster):
    await cluster.renamed(await cluster.player("Ann"), "Vera")
    await cluster.context.clock.read_each(SHARDS)  # or the missing heartbeats would be written
    await forget_claims(cluster)
    assert [(await rebuild(cluster.context.database, FEATURES)).written for _ in range(2)] == [2, 0]
    with cluster.with_only(home("Ann"), *needs(FAKE_ANN), *needs("Vera")):
        for name in (FAKE_ANN, "Vera"):
            assert await refusal(players.register(cluster.node(), name)) == "name_taken"


async def test_a_starting_node_serves_nobody_until_it_has_claimed_the_stored_names(cluster, monkeypatch):
    monkeypatch.setattr(migrations, "_REQUESTS_WAIT_S", 0.01)
    ann = await cluster.renamed(await cluster.player("Ann"), "Vera")
    await cluster.context.database.call(
        home("Ann"), "ZADD", home("Ann").index("lookalikes"), 0, f"ann\0{ann.id}"
    )
    await forget_claims(cluster)
    http = cluster.http(node=(node := cluster.node()))
    node.is_migrated.clear()
    async with running(migrations.migrate_when_possible(node, MIGRATIONS)):
        with cluster.without(home("Ann")):
            for reply in await http.post("/v1/players", json={"name": "Vera"}), await http.get("/readyz"):
                assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")
            assert (await http.get("/healthz")).status_code == 200
        await node.is_migrated.wait()
    assert (await http.post("/v1/players", json={"name": "Vera"})).json()["code"] == "name_taken"
    assert [key async for key in node.database.scan("*lookalikes")] == []


async def test_a_node_starts_while_a_shard_is_down_if_the_data_is_migrated(cluster):
    await cluster.migrate()
    with cluster.without(*THIRD):
        assert await cluster.migrate() == []


async def test_a_damaged_wallet_does_not_stop_the_migration(cluster):
    ann = await cluster.renamed(await cluster.player("Ann"), "Vera")
    await cluster.forge(WALLETS.stream((await cluster.player("Bob")).id), "isk_teleported", {})
    for shard in SHARDS:
        await cluster.context.database.call(shard, "HDEL", directory.key(shard), directory.ADOPTED)
    assert await cluster.migrate() == ["the directory of names", "claims on names"]
    assert await names.find(cluster.node(), "vera") == ann
