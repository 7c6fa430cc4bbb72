"""The recipe for a public server: the units' own commands, behind a real Caddy."""

import json
import shutil
import socket
import subprocess
import sys
from functools import partial
from secrets import token_hex

import httpx
import psutil
import pytest

from tests.client import OPERATOR_TOKEN, PROBLEM, STUDIO, Client
from tests.cors import FOREIGN, check_outage, is_readable, passes, preflight
from tests.deploy.caddy import DOMAIN, Caddy
from tests.deploy.deployment import ORIGINS_DOTENV, compose
from tests.deploy.nginx import mounted_by
from tests.deploy.public_server import INSTALLED, PAGE, UNITS, UNTRUSTED, public_server
from tests.end_to_end.play import GAME
from tests.processes import LOOPBACK, croupier, eventually

HSTS = "max-age=31536000"
FORGED = {"X-Forwarded-For": "192.0.2.7"}


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with public_server(tmp_path_factory.mktemp("root")) as server:
        yield server


@pytest.fixture
def server(shared_server):
    if not shared_server.serve.running:
        shared_server.start()
    return shared_server


@pytest.fixture
def operator(server):
    return Client(server.direct_url, token=server.operators_token)


@pytest.fixture
def member(operator):
    code = operator.post("/v1/operator/invitations", {})["code"]
    newcomer = {"name": f"player {token_hex(6)}", "invitation": code}
    return Client(operator.url, **Client(operator.url).post("/v1/players", newcomer))


def new_table(caddy, player, **where):
    reply = caddy.request("POST", "/v1/tables", token=player.token, json={"game": GAME}, **where)
    return reply.raise_for_status().json()["id"]


async def first_frame(caddy, table, player):
    async with caddy.socket(f"/v1/tables/{table}/live") as socket:
        await socket.send(json.dumps({"type": "hello", "token": player.token}))
        return json.loads(await socket.recv())


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_finds_no_fault_in_the_units(tmp_path):
    for unit in UNITS.iterdir():
        (tmp_path / unit.name).write_text(unit.read_text().replace(INSTALLED, sys.executable))
    units = list(tmp_path.iterdir())
    checked = subprocess.run(
        ["systemd-analyze", "verify", *units], capture_output=True, text=True, check=False
    )
    ours = [line for line in checked.stderr.splitlines() if "croupier" in line]
    assert (len(units), checked.returncode, ours) == (3, 0, [])


def test_both_services_are_confined_alike():
    serve, backup = (
        (UNITS / name).read_text().partition("UMask=")[2].partition("\n[Install]")[0]
        for name in ("croupier.service", "croupier-backup.service")
    )
    assert serve == backup
    assert {"ProtectSystem=strict", "NoNewPrivileges=yes"} <= set(serve.split())


def test_caddy_and_serve_listen_only_on_loopback(server):
    ports = {
        one.laddr
        for process in (server.caddy, server.serve)
        for one in psutil.Process(process.pid).net_connections()
        if not one.raddr
    }
    assert ports == {("127.0.0.1", port) for port in (server.caddy.port, server.caddy.http_port, server.port)}


def test_http_leads_to_https_and_every_reply_has_hsts(server):
    plain = f"http://127.0.0.1:{server.caddy.http_port}/operator"
    moved = httpx.get(plain, headers={"Host": DOMAIN}, trust_env=False)
    assert (moved.status_code, moved.headers["location"]) == (308, f"https://{DOMAIN}/operator")
    statuses = {"/": 200, "/static/js/operator/main.js": 200, "/v1/me": 401, "/affinity?5f2c": 404}
    for path, status in statuses.items():
        reply = server.caddy.request("GET", path)
        assert (reply.status_code, reply.headers["strict-transport-security"]) == (status, HSTS)


async def test_the_cookie_is_secure_and_sockets_pass(server, member):
    reply = server.caddy.request(
        "PUT", "/v1/cookie", token=member.token, headers={"Origin": server.caddy.url}
    )
    assert reply.headers["set-cookie"].startswith("__Host-")
    assert "; Secure" in reply.headers["set-cookie"]
    table = new_table(server.caddy, member)
    assert (await first_frame(server.caddy, table, member))["view"]["id"] == table


def test_only_the_invited_can_join_and_their_link_is_https(server, operator):
    assert server.caddy.request("POST", "/v1/players", json={"name": "Stranger"}).status_code == 403
    invitation = server.caddy.request("POST", "/v1/operator/invitations", token=operator.token, json={})
    assert invitation.json()["link"].startswith(f"{server.caddy.url}/#")


def test_each_player_is_known_by_their_own_address_and_cannot_forge_another(server, operator, member):
    for source in "127.0.0.8", "127.0.0.9":
        table = new_table(server.caddy, member, source=source, headers=FORGED)
        assert operator.get(f"/v1/operator/tables/{table}")["address"] == source


def test_the_operators_token_stays_out_of_the_journal(server, operator):
    assert operator.get("/v1/operator/health")["redis_answers"]
    assert str(server.path("/var/lib/croupier/operator-token")) in server.serve.output
    assert operator.token not in server.serve.output


def test_a_proxy_that_is_not_trusted_is_named_in_the_log_and_the_health(server, operator):
    def untrusted():
        processes = operator.get("/v1/operator/health")["processes"]
        return {process["untrusted_proxy"] for process in processes} - {None}

    server.caddy.request("GET", "/v1/games").raise_for_status()
    assert ("proxy_not_trusted" in server.serve.latest_output, untrusted()) == (False, set())
    for _ in range(2):
        server.forward_untrusted()
    assert eventually(untrusted) == {UNTRUSTED}
    assert server.serve.latest_output.count("proxy_not_trusted") == 1


def test_a_backup_is_taken_running_or_stopped_and_restores_as_the_page_says(server, member):
    def back_up():
        with server.unit("croupier-backup.service") as backup:
            assert backup.wait() == 0
            return backup.output

    assert "Backup 1 is in" in back_up()
    table = new_table(server.caddy, member)
    assert server.serve.stop() == 0
    assert "Backup 2 is in" in back_up()

    reply = server.caddy.request("GET", f"/v1/tables/{table}")
    assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")
    expected = {"content-type": PROBLEM, "retry-after": "1", "strict-transport-security": HSTS}
    assert expected.items() <= reply.headers.items()
    assert table not in server.caddy.output
    assert not passes(server.caddy.request("OPTIONS", "/v1/me", headers=preflight(STUDIO)))

    server.follow("mv /var/lib/croupier ")
    arguments = next(line for line in PAGE.splitlines() if f"{INSTALLED} restore " in line).partition(
        INSTALLED
    )[2]
    assert croupier(*server.local(arguments).split()).returncode == 0
    server.start()
    assert member.view(table)["id"] == table


@pytest.mark.parametrize("file", ["", "COMPOSE_FILE=deploy/compose.cluster.yml\n"], ids=["single", "cluster"])
def test_compose_has_caddy_only_when_asked(file):
    assert "caddy" not in compose(dotenv=file)["services"]
    caddy = compose(dotenv=file + https_dotenv())["services"]["caddy"]
    assert caddy["environment"]["DOMAIN"] == DOMAIN
    assert {port["published"] for port in caddy["ports"]} == {"80", "443"}


def https_dotenv():
    return PAGE.partition("cat >> .env <<END\n")[2].partition("END")[0].replace("cards.example.org", DOMAIN)


def test_only_an_allowed_origin_can_read_caddys_own_refusals(tmp_path):
    service = compose(dotenv=https_dotenv() + ORIGINS_DOTENV)["services"]["caddy"]
    with socket.socket() as down:
        down.bind((LOOPBACK, 0))  # and never listens
        env = service["environment"] | {"UPSTREAM": f"{LOOPBACK}:{down.getsockname()[1]}"}
        with Caddy(mounted_by(service)[service["command"][-1]], tmp_path, env) as caddy:
            check_outage(partial(caddy.request, path="/v1/tables"))
            for origin in STUDIO, FOREIGN:
                reply = caddy.request("GET", "/metrics", headers={"Origin": origin})
                assert (reply.status_code, is_readable(reply, origin)) == (404, origin == STUDIO)


async def test_composes_caddy_passes_each_players_address_through_nginx(deployment, ann, tmp_path):
    service = compose(dotenv=https_dotenv())["services"]["caddy"]
    caddyfile = mounted_by(service)[service["command"][-1]]
    name, port = service["environment"]["UPSTREAM"].split(":")
    upstream = f"{deployment[name][0].address}:{deployment.ports[int(port)]}"
    operator = Client(deployment.url, token=OPERATOR_TOKEN)
    env = service["environment"] | {"UPSTREAM": upstream}
    with Caddy(caddyfile, tmp_path, env) as caddy:
        table = new_table(caddy, ann, source="127.0.0.8", headers=FORGED)
        assert operator.get(f"/v1/operator/tables/{table}")["address"] == "127.0.0.8"
        assert (await first_frame(caddy, table, ann))["view"]["id"] == table
        invitation = caddy.request("POST", "/v1/operator/invitations", token=operator.token, json={})
        assert invitation.json()["link"].startswith(f"{caddy.url}/#")

    published = ann.call("POST", "/v1/tables", json={"game": GAME}, headers=FORGED).json()["id"]
    assert operator.get(f"/v1/operator/tables/{published}")["address"] == "127.0.0.1"
