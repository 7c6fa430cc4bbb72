"""A real Cluster loses a primary and its replica, and with them a third of the shards."""

from contextlib import ExitStack
from itertools import count

from events.redis.keys import SHARDS
from services.audit.verify import verify
from services.platform.commit.tables import TABLES
from tests.client import WITH_OPERATOR, Client, measured, refused, seated
from tests.end_to_end.play import GAME, finish
from tests.faults import cluster as clusters
from tests.faults.audit import exported
from tests.processes import DEFAULT_DURABILITY, Api, Redis, Worker, croupier, eventually
from tests.shards import home, needs, register


def first_name(stem, check):
    return next(filter(check, (f"{stem} {number}" for number in count())))


def imitation(name):
    return name.replace("a", "\u0430")


def test_the_other_shards_play_on_and_all_is_whole_afterwards(tmp_path):
    with ExitStack() as stack:
        cluster = stack.enter_context(clusters.running(tmp_path))
        env = DEFAULT_DURABILITY | {
            "CROUPIER_QUEUE_URL": stack.enter_context(Redis(tmp_path / "queue", durable=False)).url
        }
        api = stack.enter_context(Api(cluster.url, env | WITH_OPERATOR))
        stack.enter_context(Worker(cluster.url, env)).wait_for_output("worker_started")
        doomed = cluster.replica_of(SHARDS[0]), cluster.primary_of(SHARDS[0])
        lost = {shard for shard in SHARDS if cluster.primary_of(shard) is doomed[1]}

        anyone = Client(api.url)
        ann, bob = (
            register(anyone, first_name(stem, lambda n: home(n) not in lost)) for stem in ("Ann", "Bob")
        )
        # All that her imitation needs stays up, except for her own wallet.
        vera = register(
            anyone, first_name("Vera", lambda n: home(n) in lost and not needs(imitation(n)) & lost)
        )
        tables = []
        while {TABLES.stream(table).shard in lost for table in tables} != {True, False}:
            tables.append(seated(GAME, ann, bob, buy_in=100))
        up = [table for table in tables if TABLES.stream(table).shard not in lost]
        # Vera can't sign in while her wallet is down, so she mustn't run out of time at a table that is up.
        while True:
            hers = seated(GAME, vera, ann, buy_in=10, turn_ms=4000)
            if TABLES.stream(hers).shard not in lost:
                break
            tables.append(hers)
        if ann.view(hers)["to_act"] == [1]:
            ann.send(hers, "ready")
        up.append(hers)

        cluster.detect_failures()
        for member in doomed:
            member.kill()
        eventually(lambda: anyone.request("GET", "/readyz").json()["status"] == "degraded")
        witness = next(member for member in cluster.members if member.running)
        eventually(lambda: witness.call("CLUSTER", "NODES").count(",fail ") == 2, "the Cluster to agree")

        finish(up[0], ann, bob)
        assert ann.wait_for(up[0], lambda view: view["status"] != "settling")["last_result"]
        assert ann.export(up[0])[0]["receipt"]
        lobby = anyone.get("/v1/tables")
        assert ({view["id"] for view in lobby["items"]}, lobby["partial"]) == (set(up), True)
        timed = seated(GAME, ann, bob, buy_in=100, turn_ms=200)
        eventually(lambda: anyone.records(timed, "turn_timed_out"), "a time-out")
        gauges = measured(api.url)
        assert (gauges["croupier_redis_up"], gauges["croupier_shards_down"]) == (0, len(lost))

        wanted = [f"Guest {number}" for number in range(2000, 2060)]
        statuses = [anyone.request("POST", "/v1/players", json={"name": name}).status_code for name in wanted]
        assert statuses == [503 if needs(name) & lost else 201 for name in wanted]
        assert statuses.count(201) > len(wanted) / 3
        for name in (vera.name, imitation(vera.name)):
            with refused(503, "unavailable") as refusal:
                anyone.register(name)
            assert "another name" in refusal.value.detail

        with refused(503, "unavailable"):
            vera.send(hers, "ready")
        eventually(lambda: anyone.records(hers, "clock_extended"), "Vera's clock to be extended")

        with ann.feed() as feed:
            assert feed.receive("feed")["partial"]
            cluster.heal()
            feed.until("feed", lambda frame: "partial" not in frame)
        eventually(lambda: anyone.request("GET", "/readyz").json()["status"] == "ready")
        assert (anyone.records(hers, "turn_timed_out"), verify(*exported(anyone, hers)).ok) == ([], True)
        lobby = anyone.get("/v1/tables")
        assert ({view["id"] for view in lobby["items"]} >= set(tables), "partial" in lobby) == (True, False)
        with refused(409, "name_taken"):
            anyone.register(imitation(vera.name))
        assert anyone.register(wanted[statuses.index(503)]).balance
        assert '"level": "error"' not in api.output
        assert croupier("ledger", "--redis-url", cluster.url).returncode == 0
