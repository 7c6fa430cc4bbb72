import os
import signal
import socket
from contextlib import suppress
from secrets import token_hex

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from engine.messages import OPERATOR, Order
from engine.table.commands import Pause, Sit
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.telemetry import metrics
from tests.client import WITH_OPERATOR, Client, measured, refused, seated
from tests.end_to_end.play import GAME
from tests.processes import PATIENCE_S, Api, Redis, croupier, eventually, free_port

pytestmark = pytest.mark.slow


def test_nodes_and_workers_count_what_they_do(service, ann, bob):
    worker = f"http://127.0.0.1:{service.worker.env['CROUPIER_METRICS_PORT']}"
    before, timed_out = measured(ann.url), measured(worker)["croupier_clock_lateness_seconds_count"]
    table = seated(GAME, ann, bob, turn_ms=100)
    with ann.live(table) as live:
        live.play("sit_out")
        with refused(409, "already_started"):
            live.play("start")
        after = measured(ann.url)
        assert after["croupier_sockets"] >= 1
    assert after["croupier_move_seconds_count"] == before["croupier_move_seconds_count"] + 3
    refusals = "croupier_refusals_total:already_started"
    assert after[refusals] == before.get(refusals, 0) + 1
    eventually(lambda: measured(ann.url)["croupier_sockets"] == 0)
    eventually(lambda: measured(worker)["croupier_clock_lateness_seconds_count"] > timed_out)
    assert after["croupier_redis_up"] == measured(worker)["croupier_redis_up"] == 1


def test_metrics_on_the_players_port_are_for_the_operator(anyone, ann, operator):
    with refused(401, "unauthorized"):
        anyone.get("/metrics")
    with refused(403, "not_operator"):
        ann.get("/metrics")
    assert "croupier_redis_up 1" in operator.call("GET", "/metrics").text


@pytest.mark.anyio
async def test_a_lost_race_is_counted(cluster):
    table, _ = await cluster.seated("Ann", seats=4)
    stale = cluster.worker()
    await stale.tables.read(table)
    await submit(cluster.context, table, await cluster.player("Bob"), Sit(10))
    [before, _] = metrics.APPEND_CONFLICTS.collect()[0].samples
    await orders.to_table(stale, table, Order(OPERATOR, Pause()))
    assert metrics.APPEND_CONFLICTS.collect()[0].samples[0].value == before.value + 1


def test_a_node_is_honest_about_its_redis_and_recovers_with_it(tmp_path):
    metrics_url = f"http://127.0.0.1:{(port := free_port())}"
    with (
        Redis(tmp_path, "--maxmemory-policy", "volatile-lru", durable=False) as redis,
        Api(redis.url, {"CROUPIER_METRICS_PORT": port}) as api,
    ):
        api.wait_for_output("may evict.*nor a replica.*redis_may_lose_data")
        anyone = Client(api.url)
        ann = anyone.register()
        with refused(403, "not_operator"):  # no operator's token is set
            Client(api.url, token="anything").post(f"/v1/players/{ann.id}/grants", {"amount": 1})
        with refused(403, "not_operator"):
            anyone.get("/metrics")

        seated(GAME, ann, anyone.register(), turn_ms=100)  # and no worker times them out
        eventually(lambda: measured(metrics_url)["croupier_due_oldest_seconds:clock"] > 0)
        assert [measured(metrics_url)[f"croupier_due_backlog:{lane}"] for lane in ("clock", "chore")] == [
            1,
            0,
        ]

        def fill(maxmemory):
            with redis.client() as client:
                client.config_set("maxmemory", maxmemory)

        for harm, mend in ((lambda: fill(1), lambda: fill(0)), (redis.kill, redis.start)):
            harm()
            for ask in (anyone.register, lambda: anyone.get("/readyz")):
                with refused(503, "unavailable"):
                    ask()
            assert measured(metrics_url)["croupier_redis_up"] == 0
            assert anyone.get("/healthz")
            mend()
            eventually(api.is_ready)
            eventually(lambda: anyone.request("POST", "/v1/players", json={"name": token_hex(4)}).is_success)
            assert anyone.register().balance == 10_000


def test_a_node_short_of_replicas_is_not_ready(redis_url):
    api = Api(redis_url, WITH_OPERATOR | {"CROUPIER_REPLICAS": 1})
    api.is_ready = lambda: "api_started" in api.output
    with api:
        eventually(lambda: measured(api.url)["croupier_redis_up"] == 0)
        assert not Api.is_ready(api)


def test_a_stopping_node_fails_readiness_and_finishes_what_it_has_read(tmp_path):
    with Redis(tmp_path) as redis, Api(redis.url) as api:
        ann = Client(api.url).register()
        table = ann.create(GAME)
        ann.send(table, "sit", buy_in=10)
        with ann.live(table) as live, socket.create_connection(("127.0.0.1", api.port), PATIENCE_S) as line:
            redis.freeze()
            for number in range(2):  # one under way and one waiting; a third might be left unread
                live.send("commit_entropy", commitment=f"{number:064}", id=str(number))
            line.sendall(
                b'POST /v1/players HTTP/1.1\r\nHost: here\r\nContent-Length: 14\r\n\r\n{"name":"Bob"}'
            )
            ann.get("/healthz")
            os.kill(api.pid, signal.SIGTERM)
            eventually(lambda: is_draining(api))
            eventually(lambda: not is_listening(api))
            redis.thaw()
            assert [live.receive("accepted")["id"] for _ in range(2)] == ["0", "1"]
            with pytest.raises(ConnectionClosed, match="received 1012"):
                live.receive("accepted")
            assert line.recv(1000).startswith(b"HTTP/1.1 201")
        assert api.wait() == 0
        assert '"level": "error"' not in api.output
        assert "redis_may_lose_data" not in api.output


def is_draining(api):
    with suppress(httpx.TimeoutException):  # until the signal lands, it waits for Redis
        return "draining" in httpx.get(f"{api.url}/readyz", trust_env=False, verify=False, timeout=0.2).text
    return False


def is_listening(api):
    with socket.socket() as trial:
        return trial.connect_ex(("127.0.0.1", api.port)) == 0


def test_a_worker_on_a_cluster_needs_a_queue_of_its_own(tmp_path):
    with Redis(tmp_path, "--cluster-enabled", "yes", "--cluster-port", free_port(), durable=False) as redis:
        run = croupier("worker", "--redis-url", redis.url)
    [line] = run.stderr.splitlines()
    assert run.returncode == 1
    assert "CROUPIER_QUEUE_URL" in line
