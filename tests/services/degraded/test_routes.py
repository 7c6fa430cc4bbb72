"""What the API answers while shards are down."""

from itertools import count

import pytest

from engine.messages import Lane
from engine.table.commands import Sit
from engine.tournament.settings import Terms
from events.redis.connection import Unavailable
from events.redis.database import Damaged
from events.redis.keys import SHARDS, Key
from events.store.omissions import Omissions
from services.features.ratings import ratings
from services.features.ratings.ratings import Subject
from services.features.tables import tables
from services.features.tournaments import tournaments
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.journal.store import ConsumerStore, Row
from services.platform.telemetry import presence
from tests.client import OPERATOR_TOKEN
from tests.processes import Redis
from tests.services.cluster import Cluster, running
from tests.shards import needs

GAME = "videtwolle"
FIRST = SHARDS[:2]  # which hold the signing key, the ratings and the seeks


def home(player):
    return WALLETS.stream(player.id).shard


@pytest.fixture
async def ann(cluster):
    wallet, cluster.token, _ = await cluster.register("Ann")
    return wallet


@pytest.fixture
async def bob(cluster):
    return await cluster.player("Bob")


async def in_a_new_shard(make, stream, taken):
    """Makes streams until one is in none of the `taken` shards. Returns the ids of them all."""
    ids = [await make()]
    while stream(ids[-1]).shard in taken:
        ids.append(await make())
    return ids


async def listed(http, path, field="id"):
    page = (await http.get(path)).raise_for_status().json()
    return {item[field] for item in page["items"]}, page.get("partial")


async def test_lists_hold_what_the_other_shards_have_and_say_so(cluster, ann, bob):
    async def played():
        table = await cluster.table(ann)
        for player in (ann, bob):
            await tables.submit(cluster.context, table, player, Sit(10))
        await cluster.finish_game(table, [ann, bob])
        return table

    async def hosted():
        return (await tournaments.create(cluster.context, ann, Terms(GAME, "knockout"), None)).state.id

    ids = await in_a_new_shard(played, TABLES.stream, {home(ann)})
    cups = await in_a_new_shard(hosted, TOURNAMENTS.stream, {home(ann)})
    down = {TABLES.stream(ids[-1]).shard, TOURNAMENTS.stream(cups[-1]).shard, home(bob)}
    ids += await in_a_new_shard(played, TABLES.stream, down)
    cups += await in_a_new_shard(hosted, TOURNAMENTS.stream, down)
    leaders = {Subject(GAME, one.id).field: Row(b"[]", 1500) for one in (ann, bob)}
    await ConsumerStore(cluster.context.database, ratings.CONSUMER).write(b"", b"", leaders)
    lists = [
        ("/v1/tables", "id", ids, TABLES),
        ("/v1/me/tables", "id", ids, TABLES),
        (f"/v1/players/{ann.id}/games", "table", ids, TABLES),
        (f"/v1/players/{bob.id}/games", "table", ids, TABLES),
        ("/v1/tournaments", "id", cups, TOURNAMENTS),
        ("/v1/me/tournaments", "id", cups, TOURNAMENTS),
        ("/v1/players", "id", [ann.id, bob.id], WALLETS),
    ]
    http, board = cluster.http(cluster.token), f"/v1/leaderboard?game={GAME}"
    for path, field, everything, kind in lists:
        with cluster.without(*down):
            up = {id for id in everything if kind.stream(id).shard not in down}
            assert await listed(http, path, field) == (up, True), path
        assert await listed(http, path, field) == (set(everything), None), path
    with cluster.without(home(bob)):
        assert await listed(http, board, "player") == ({ann.id}, True)
    with cluster.without(*FIRST):
        for path in (board, f"/v1/players/{ann.id}/ratings"):
            assert await listed(http, path) == (set(), True)
    with cluster.without(*SHARDS):
        anyone = cluster.http()
        for path in (board, "/readyz", *(path for path, *_ in lists if "/me/" not in path)):
            assert (await anyone.get(path)).status_code == 503, path


async def test_what_must_be_whole_is_refused(cluster, ann, bob):
    http = cluster.http(cluster.token)
    with cluster.without(home(bob)):
        for path in (
            "/v1/me/statement",
            "/v1/me/statement?format=csv",
            "/v1/me/export",
            f"/v1/players/{ann.id}/games?format=csv",
            "/v1/players?name=Bob",
        ):
            assert (await http.get(path)).status_code == 503, path


async def test_an_erasure_begins_without_the_other_shards_and_ends_when_they_are_back(cluster, ann):
    wallet = WALLETS.stream(ann.id)
    with cluster.with_only(home(ann)):
        assert (await cluster.http(cluster.token).delete("/v1/me")).status_code == 204
        await cluster.work(wallet, Lane.CHORE)
        assert (await cluster.name_of(ann)).startswith("Former player")
        assert await cluster.due_at(wallet, Lane.CHORE)
    await cluster.work(wallet, Lane.CHORE)
    assert await cluster.due_at(wallet, Lane.CHORE) is None


async def test_a_damaged_key_is_never_taken_for_a_shard_that_is_down(cluster):
    await cluster.context.database.call(SHARDS[3], "SET", SHARDS[3].index("lobby:any:open"), "text")
    assert (await cluster.http().get("/v1/tables")).status_code == 503
    with pytest.raises(Damaged), Omissions(cluster.context.database):
        raise Damaged


async def test_nothing_is_left_out_on_one_redis(tmp_path):
    with Redis(tmp_path, durable=False) as redis:
        single = Cluster(redis.url)
        await single.context.now()
    omissions = Omissions(single.context.database)
    with pytest.raises(Unavailable), omissions:
        await single.context.database.call(SHARDS[0], "PING")
    await single.close()


async def test_a_player_makes_tables_challenges_and_exports_without_the_first_shards(cluster, ann, bob):
    node = cluster.node()
    http = cluster.http(cluster.token, node)
    keys = (await http.get("/.well-known/jwks.json")).json()
    name = next(
        name for name in (f"Bob {number}" for number in count()) if needs(name).isdisjoint(SHARDS[:5])
    )
    await cluster.renamed(bob, name)
    with cluster.without(*SHARDS[:5]):
        fresh = cluster.http(cluster.token)
        assert (await fresh.get("/v1/me")).json()["name"] == "Ann"
        cup = await fresh.post("/v1/tournaments", json={"game": GAME, "format": "knockout"})
        table = await fresh.post("/v1/tables", json={"game": GAME})
        challenge = await fresh.post("/v1/challenges", json={"name": name, "settings": {"game": GAME}})
        assert [reply.status_code for reply in (cup, table, challenge)] == [201] * 3
        id = challenge.json()["id"]
        assert await listed(fresh, "/v1/challenges") == ({id}, None)
        for path in ("receipt", "export"):
            assert (await http.get(f"/v1/tables/{table.json()['id']}/{path}")).status_code == 200
            assert (await fresh.get(f"/v1/tables/{table.json()['id']}/{path}")).status_code == 503
        assert (await http.get("/.well-known/jwks.json")).json() == keys
    with cluster.with_only(home(ann), Key.named(f"challenge:{id}").shard):
        assert (await fresh.delete(f"/v1/challenges/{id}")).json()["status"] == "cancelled"


async def test_a_node_is_degraded_and_the_operator_sees_the_shards_that_are_up(cluster):
    async def status():
        return {"queue_works": True}

    http = cluster.http(OPERATOR_TOKEN)
    assert (await http.get("/readyz")).json() == {"status": "ready"}
    with cluster.without(*FIRST, Key.named("reports:chat").shard):
        assert (await http.get("/readyz")).json() == {"status": "degraded"}
        async with running(presence.keep_announcing(cluster.node().database, presence.WORKER, status)):
            while not (health := (await http.get("/v1/operator/health")).json())["processes"]:
                pass
        assert (health["shards_down"], health["redis"]["takes_writes"], len(health["lanes"])) == (3, False, 4)
        measured = set((await http.get("/metrics")).text.splitlines())
        assert {"croupier_redis_up 0.0", "croupier_shards_down 3.0"} <= measured
        assert 'croupier_processes{role="worker"} 1.0' in measured
        for path in ("tables", "reports"):
            assert (await http.get(f"/v1/operator/{path}")).json()["partial"]
    assert {"croupier_redis_up 1.0", "croupier_shards_down 0.0"} <= set(
        (await http.get("/metrics")).text.split("\n")
    )
