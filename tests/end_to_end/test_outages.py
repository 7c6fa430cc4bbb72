from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from tests.client import refused
from tests.end_to_end.play import GAME, dealt, finish
from tests.processes import eventually


def test_without_redis_the_answer_is_503_and_service_resumes_with_no_restart(service, anyone, ann, bob):
    table, lead, second = dealt(ann, bob)
    commands, pids = f"/v1/tables/{table}/commands", (service.api.pid, service.worker.pid)
    with lead.live(table) as socket:
        service.redis.kill()
        for method, path, body in [
            ("POST", commands, {"type": "ready", "id": "again"}),
            ("POST", "/v1/players", {"name": "Too Late"}),
            ("POST", "/v1/tables", {"game": GAME}),
            *(("GET", f"/v1/tables/{table}{end}", None) for end in ("", "/events", "/games", "/export")),
            *(("GET", path, None) for path in ("/v1/tables", "/v1/me", "/readyz")),
        ]:
            reply = lead.request(method, path, json=body)
            assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")
            assert int(reply.headers["retry-after"]) >= 1
        with refused(503, "unavailable"):
            anyone.view(table)
        with refused(503, "unavailable"):
            socket.play("ready", id="again")
        with refused(503, "unavailable"), anyone.live(table):
            pass
        assert anyone.request("GET", "/healthz").status_code == 200

        service.revive()
        socket.play("ready", id="again")
        finish(table, second)
        socket.wait_for(status="waiting")
    assert (service.api.pid, service.worker.pid) == pids


def test_a_node_that_is_told_to_stop_answers_its_long_polls_and_closes_its_sockets(service, anyone, ann):
    polled, watched = ann.create(GAME), ann.create(GAME)
    with ThreadPoolExecutor(1) as pool, ann.live(watched) as socket, service.redis.client() as redis:
        poll = pool.submit(anyone.get, f"/v1/tables/{polled}/events", after=99, wait_ms=60_000)
        eventually(lambda: redis.pubsub_shardchannels(f"*{polled}"), "the poll to wait")
        assert service.api.stop() == 0
        assert poll.result() == {"items": []}
        with pytest.raises(ConnectionClosed) as closed:
            socket.receive("update")
    assert closed.value.rcvd.code == 1012
