"""Which node nginx picks for a table, with Docker's names and with Kubernetes'. The nodes are stand-ins."""

import os
from collections import Counter
from contextlib import ExitStack, closing, suppress
from hashlib import sha256
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.deploy import nginx, programs
from tests.deploy.deployment import SINGLE, project_of
from tests.deploy.manifests import all_of, template_of
from tests.deploy.name_server import docker_names, kubernetes_names, name_server, service_names
from tests.processes import PATIENCE_S, Process, eventually, free_port

TABLES = [sha256(bytes([number])).hexdigest()[:32] for number in range(199)]
"""A prime number of them, so that round robin never gives them the same nodes twice in a row."""
ADDRESSES = [f"127.0.4.{number}" for number in range(1, 5)]


class StandIn(ThreadingHTTPServer):
    """Gives its `answer` when nginx asks whether it takes a table. To other requests it gives its address."""

    answer = 204

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(self.server.answer if self.path.startswith("/affinity?") else 200)
            self.send_header("X-Node", self.server.server_address[0])
            self.send_header("X-Request", f"{self.command} {self.path}")
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *_):
            pass

    def __init__(self, address, port):
        super().__init__((address, port), self.Handler)
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Site:
    """Two replicas of nginx before four nodes, of which DNS lists those that were last published."""

    def __init__(self, platform, folder, stack):
        self._platform, self._port, self._names = platform, free_port(), {}
        self.nodes = {one: stack.enter_context(closing(StandIn(one, self._port))) for one in ADDRESSES}
        self.publish(ADDRESSES[:3])
        name_server_port = stack.enter_context(name_server(self._names))
        self.processes = []
        self.replicas = [self._start_nginx(folder / name, name_server_port, stack) for name in "ab"]

    def publish(self, addresses):
        if self._platform == "compose":
            self._names |= docker_names(project_of(SINGLE)["name"], addresses)
        else:
            self._names |= kubernetes_names("api", "http", self._port, addresses)

    def publish_only_the_fallback(self, address):
        self._names.update(dict.fromkeys(self._names, ()) | service_names("api-fallback", address))

    def ask(self, path, method="GET", replica=0):
        """The reply's headers. Each request has a new connection, which any of nginx's workers may take."""
        with closing(HTTPConnection("127.0.0.1", self.replicas[replica], timeout=PATIENCE_S)) as line:
            line.request(method, path, b"{}" if method == "POST" else None)
            return line.getresponse().headers

    def homes(self, replica=0):
        return {table: self.ask(f"/v1/tables/{table}", replica=replica)["X-Node"] for table in TABLES}

    def settled_homes(self, addresses, replica=0):
        """Each table's node, once nginx has looked these nodes up."""

        def settled():
            with suppress(ConnectionError):
                homes = self.homes(replica)
                return set(homes.values()) == set(addresses) and homes == self.homes(replica) and homes

        return eventually(settled, "nginx to find the nodes")

    def _start_nginx(self, folder, name_server_port, stack):
        folder.mkdir()
        service, port = project_of(SINGLE)["services"]["nginx"], free_port()
        [container] = template_of("nginx")["spec"]["containers"]
        words = service["command"] if self._platform == "compose" else container["command"]
        files = nginx.mounted_by(service)
        patience = "500ms", f"{PATIENCE_S}s"  # so that a stall of this machine moves no table
        listening = ("0.0.0.0:8080", f"127.0.0.1:{port}"), ("0.0.0.0:8081", f"127.0.0.1:{free_port()}")
        for old, new in *listening, (":8000", f":{self._port}"), patience:
            files = {path: text.replace(old, new) for path, text in files.items()}
        command = nginx.command(words, files, folder, name_server_port)
        env = {"PATH": f"{programs.folder()}:{os.environ['PATH']}"}
        self.processes.append(stack.enter_context(Process(command, env)))
        return port


@pytest.fixture(params=["compose", "kubernetes"])
def site(request, tmp_path):
    with ExitStack() as stack:
        yield Site(request.param, tmp_path, stack)


def test_replicas_agree_on_each_tables_node_and_a_node_that_joins_or_dies_moves_only_its_share(site):
    before = site.settled_homes(ADDRESSES[:3])
    assert site.settled_homes(ADDRESSES[:3], replica=1) == before

    site.publish(ADDRESSES)
    after = site.settled_homes(ADDRESSES)
    assert {after[table] for table in TABLES if after[table] != before[table]} == {ADDRESSES[3]}
    assert all(0.07 < share / len(TABLES) < 0.47 for share in Counter(after.values()).values())

    assert "could not be resolved" not in site.processes[0].output

    site.nodes[ADDRESSES[3]].close()  # and DNS still lists it
    assert site.homes() == before


def test_all_a_tables_routes_go_to_its_node_unless_that_declines_or_fails(site):
    path, listed = f"/v1/tables/{TABLES[0]}", set(ADDRESSES[:3])
    home = site.settled_homes(listed)[TABLES[0]]
    eventually(lambda: {site.ask("/v1/tables")["X-Node"] for _ in listed} == listed, "round robin")
    requests = [("GET", path), ("GET", f"{path}/live"), ("GET", f"{path}/events?after=1&a=%2F%20")]
    requests += [("POST", f"{path}/commands"), ("POST", f"{path}/chat"), ("GET", f"{path}/export")]

    def nodes_used():
        replies = [site.ask(target, method) for method, target in requests]
        assert [reply["X-Request"] for reply in replies] == list(map(" ".join, requests))
        return {reply["X-Node"] for reply in replies}

    assert nodes_used() == {home}
    for site.nodes[home].answer in (503, 500, 404):  # an earlier release's node says 404
        assert nodes_used() == listed


@pytest.mark.parametrize("site", ["kubernetes"], indirect=True)
def test_a_node_is_reached_through_the_fallback_while_dns_lists_none(site):
    site.settled_homes(ADDRESSES[:3])
    assert all_of("Service")["api-fallback"]["spec"].get("clusterIP") != "None"
    site.publish_only_the_fallback(ADDRESSES[3])
    site.settled_homes(ADDRESSES[3:])
    assert site.ask("/v1/tables", "POST")["X-Node"] == ADDRESSES[3]
