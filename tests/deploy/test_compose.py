import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import pytest

from services.platform.http.json_io import MAX_BODY_BYTES
from tests.client import PROBLEM, STUDIO, RetryingClient, refused
from tests.cors import FOREIGN, check_outage, is_readable, passes, preflight
from tests.deploy.deployment import CLUSTER, ROOT, SINGLE, compose, deployed, services_of
from tests.end_to_end.play import GAME, build, dealt, finish
from tests.faults.cluster import PATIENT_TIMEOUT_MS
from tests.processes import CROUPIER, eventually


def takes_requests(node, client):
    client.request("GET", "/v1/games", headers={"X-Request-Id": f"for-{node.address}"})
    return f"for-{node.address}" in node.latest_output


@pytest.mark.parametrize("file", [SINGLE, CLUSTER], ids=["single", "cluster"])
def test_only_nginx_publishes_a_port_and_only_on_loopback(file):
    services = services_of(file).items()
    published = [(name, port["host_ip"]) for name, service in services for port in service.get("ports", ())]
    assert published == [("nginx", "127.0.0.1")]


def test_the_build_context_holds_all_that_the_dockerfile_copies():
    allowed = re.findall(r"(?m)^!(.+)$", (ROOT / "deploy/Dockerfile.dockerignore").read_text())
    lines = re.findall(r"(?m)^COPY (?!--from)(.+) \S+$", (ROOT / "deploy/Dockerfile").read_text())
    copied = " ".join(lines).split()
    assert sorted(copied) == sorted(allowed)
    assert all((ROOT / path).exists() for path in copied)


def test_the_body_limit_is_the_apis_own_and_is_told_in_a_problem_document(ann):
    body = f'{{"game": "{GAME}"}}'.encode().ljust(MAX_BODY_BYTES)
    assert ann.post("/v1/tables", body)["game"] == GAME
    with refused(413, "too_large"):
        ann.post("/v1/tables", body + b" ")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *(
            (path, 404)
            for path in ("/metrics", "/%6detrics?a", "/.problems/unavailable", "/affinity?5f2c", "/.declined")
        ),
        ("/" + "a" * 9000, 400),
    ],
    ids=["metrics", "encoded", "internal", "affinity", "declined", "long"],
)
def test_what_nginx_keeps_out_gets_a_problem_document(shared_deployment, path, status):
    reply = httpx.get(shared_deployment.url + path, trust_env=False)
    assert (reply.status_code, reply.headers["content-type"]) == (status, PROBLEM)
    assert reply.json()["status"] == status


@pytest.mark.parametrize("origin", [STUDIO, FOREIGN])
def test_only_an_allowed_origin_can_read_what_a_node_or_nginx_refuses(anyone, origin):
    send = partial(httpx.request, headers={"Origin": origin}, trust_env=False)
    replies = [
        send("GET", f"{anyone.url}/v1/me"),
        send("GET", f"{anyone.url}/metrics"),
        send("POST", f"{anyone.url}/v1/players", content=b" " * (MAX_BODY_BYTES + 1)),
        send("GET", f"{anyone.url}/v1/me", headers={"Origin": origin, "X-Request-Id": "a" * 9000}),
    ]
    assert [reply.status_code for reply in replies] == [401, 404, 413, 400]
    assert {is_readable(reply, origin) for reply in replies} == {origin == STUDIO}
    assert is_readable(send("GET", f"{anyone.url}/{'a' * 9000}"), origin)  # refused before any header is read
    asked = send("OPTIONS", f"{anyone.url}/v1/tables/5f2c/commands", headers=preflight(origin))
    assert passes(asked) == (origin == STUDIO)


@pytest.mark.parametrize("file", [SINGLE, CLUSTER], ids=["single", "cluster"])
def test_the_nodes_and_nginx_get_the_allowed_origins(file):
    for name in "api", "nginx":
        assert STUDIO in services_of(file)[name]["environment"]["CROUPIER_ALLOWED_ORIGINS"]


@pytest.mark.parametrize("file", [SINGLE, CLUSTER], ids=["single", "cluster"])
def test_the_nodes_get_the_openid_providers_settings(file):
    settings = {f"CROUPIER_OIDC_{name}": name for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME")}
    dotenv = "".join(f"{name}={value}\n" for name, value in settings.items())
    node = compose("-f", file.relative_to(ROOT), dotenv=dotenv)["services"]["api"]
    assert settings.items() <= node["environment"].items()


def test_the_browsers_cookie_works_through_nginx(anyone, ann):
    page = {"Origin": ann.url}
    page["Cookie"] = ann.call("PUT", "/v1/cookie", headers=page).headers["set-cookie"].partition(";")[0]
    assert anyone.call("POST", "/v1/cookie/renewal", headers=page).json() == {"token": ann.token}


def test_a_game_goes_on_through_nginx_when_a_node_is_killed(deployment, anyone, ann, bob):
    table, lead, second = dealt(ann, bob)
    for node in deployment["api"]:
        eventually(lambda node=node: takes_requests(node, anyone), "each node to get its turn")
    with ThreadPoolExecutor(1) as pool, lead.live(table) as socket:
        poll = pool.submit(anyone.get, f"/v1/tables/{table}/events", after=socket.view["seq"], wait_ms=30_000)
        socket.play("build")
        assert poll.result()["items"][0] == anyone.records(table)[socket.records[0]["seq"] - 1]
        seen = socket.view

    deployment["api"][0].kill()  # its address stays listed, so nginx may still try it first
    lead.send(table, "discard", card=seen["you"]["hand"][-1])
    with lead.live(table, after=seen["seq"], hash=seen["hash"]) as socket:
        build(second, table)
        finish(table, lead, second)
        socket.wait_for(status="waiting")
    assert anyone.export(table)[0]["head"]["hash"] == socket.view["hash"]


def test_nginx_says_503_with_no_node_and_finds_a_new_one_by_itself(deployment, anyone, ann):
    for node in deployment["api"]:
        node.kill()
    reply = ann.request("POST", "/v1/tables", json={"game": GAME})
    assert (reply.status_code, reply.json()["code"], reply.headers["retry-after"]) == (
        503,
        "unavailable",
        "1",
    )
    for path in "/v1/tables", "/v1/tables/5f2c/commands":
        check_outage(partial(httpx.request, url=anyone.url + path, trust_env=False))

    newcomer = deployment.add("api").start()
    eventually(lambda: takes_requests(newcomer, anyone), "nginx to look the name up again")
    assert ann.balance == 10_000


def test_nginx_logs_a_failure_without_the_id_of_an_unlisted_table(deployment, anyone, ann):
    table, [nginx] = ann.create(GAME, listed=False), deployment["nginx"]
    path, before = f"/v1/tables/{table}", len(nginx.output)
    with refused(413, "too_large"):
        ann.post(f"{path}/commands", b" " * (MAX_BODY_BYTES + 1))
    for node in deployment["api"]:
        node.kill()
    with refused(503, "unavailable"):
        anyone.call("GET", path, headers={"Referer": f"{deployment.url}/tables/{table}"})
    eventually(lambda: "node_failed status=503" in nginx.output[before:], "nginx to say that nodes failed")
    assert table not in nginx.output


def test_the_cluster_variant_forms_a_cluster_and_plays_on_when_a_replica_dies(tmp_path):
    with deployed(CLUSTER, tmp_path) as deployment:
        members = [deployment[f"redis-{number}"][0] for number in range(1, 7)]

        def ask(member, *command):
            return member.run("redis-cli", "-h", member.address, "-p", str(deployment.ports[6379]), *command)

        def set_node_timeout(members, timeout_ms):
            for member in members:
                assert ask(member, "config", "set", "cluster-node-timeout", str(timeout_ms)).stdout == b"OK\n"

        deployed_timeout_ms = int(ask(members[0], "config", "get", "cluster-node-timeout").stdout.split()[1])
        anyone = RetryingClient(deployment.url)
        eventually(lambda: anyone.request("GET", "/readyz").is_success, "the replicas")
        set_node_timeout(members, PATIENT_TIMEOUT_MS)  # so that a machine that stalls causes no failover
        table, *players = dealt(anyone.register(), anyone.register())
        finish(table, *players)
        anyone.wait_for(table, status="waiting")
        next(player for player in players if player.id == anyone.view(table)["host"]).send(table, "close")
        before = anyone.export(table)
        assert deployment["worker"][0].run(*CROUPIER, "archive").returncode == 0
        assert (len(list(deployment.archive.rglob(f"{table}-*"))), anyone.export(table)) == (1, before)

        [former] = deployment["cluster"]
        assert former.start(wait=False).wait() == 0, "a second `up` must leave the Cluster alone"
        assert former.latest_output == ""

        replica = next(member for member in members[1:] if b"slave" in ask(member, "role").stdout)
        replica.kill()
        members.remove(replica)
        set_node_timeout(members, deployed_timeout_ms)
        for node in deployment["api"]:
            node.wait_for_output("redis_replica_left_out")
        set_node_timeout(members, PATIENT_TIMEOUT_MS)
        for node in deployment["api"]:
            node_url = f"http://{node.address}:{deployment.ports[8000]}"
            eventually(lambda url=node_url: RetryingClient(url).get("/readyz")["status"] == "ready")
            assert "croupier_replicas_left_out 1" in deployment.metrics(node)
        for _ in range(8):
            table, *players = dealt(anyone.register(), anyone.register())
            finish(table, *players)
            assert len(anyone.items(f"/v1/players/{players[0].id}/games")) == 1
        assert len(anyone.items("/v1/tables")) == 8
        assert "redis_needs_every_shard" not in deployment["api"][0].output
