"""A table's home node is only a hint: real nodes that can't serve it, or have a crowd, are passed over."""

from contextlib import ExitStack, contextmanager, suppress
from secrets import token_hex

import httpx
import pytest
from redis import Redis

from services.api.affinity import MOST_FOLLOWERS
from tests.client import measured
from tests.end_to_end.play import GAME, dealt
from tests.processes import eventually


def node_that_serves(deployment, table):
    request_id = token_hex(8)
    headers = {"X-Request-Id": request_id}
    httpx.get(
        f"{deployment.url}/v1/tables/{table}", headers=headers, trust_env=False, verify=False, timeout=60
    )
    return eventually(lambda: next((node for node in deployment["api"] if request_id in node.output), None))


def home_of(deployment, table):
    """The node that gets several requests in a row, which round robin would never give it."""

    def only_node():
        nodes = {node_that_serves(deployment, table) for _ in range(4)}
        return len(nodes) == 1 and nodes.pop()

    return eventually(only_node, "the table to have a home")


@contextmanager
def frozen(deployment, node):
    node.freeze()
    try:
        yield
    finally:
        node.thaw()


@contextmanager
def cut_off_from_redis(deployment, node):
    """Gives the node a user of its own, and then locks that user out."""
    url = node.env["CROUPIER_REDIS_URL"]
    with Redis.from_url(url) as redis:
        redis.execute_command("ACL SETUSER", "one", "on", ">word", "~*", "&*", "+@all")
        node.env["CROUPIER_REDIS_URL"] = url.replace("//", "//one:word@")
        try:
            node.restart()
        finally:
            node.env["CROUPIER_REDIS_URL"] = url
        redis.execute_command("ACL SETUSER", "one", "off")
        redis.client_kill_filter(user="one")
        try:
            yield
        finally:
            redis.execute_command("ACL SETUSER", "one", "on")


@pytest.mark.parametrize("mishap", [frozen, cut_off_from_redis])
def test_a_player_who_retries_gets_past_a_home_node_that_cannot_serve(deployment, ann, bob, mishap):
    table, lead, _ = dealt(ann, bob)
    home, [nginx] = home_of(deployment, table), deployment["nginx"]
    logged = len(nginx.output)

    def moves():
        with suppress(httpx.TimeoutException):
            move = {"type": "build", "id": "once"}
            return lead.request("POST", f"/v1/tables/{table}/commands", json=move, timeout=2).is_success

    with mishap(deployment, home):
        eventually(moves, "another node to take the move")
    assert mishap is not frozen or "home_node_silent" in nginx.output[logged:]
    assert table not in nginx.output
    assert home_of(deployment, table) is home
    assert len(lead.view(table)["you"]["hand"]) == 6
    home.kill()  # so that the next test gets it back with its usual settings


def test_a_crowd_of_spectators_overflows_to_every_node(deployment, anyone, ann):
    table = ann.create(GAME)
    home = home_of(deployment, table)

    def sockets_on(node):
        return measured(f"http://{node.address}:{deployment.ports[9100]}")["croupier_sockets"]

    with ExitStack() as crowd:

        def arrive(count):
            for _ in range(count):
                crowd.enter_context(anyone.live(table))

        arrive(MOST_FOLLOWERS)
        assert sockets_on(home) > 0.75 * MOST_FOLLOWERS  # not all, if the machine stalls
        while sockets_on(home) < MOST_FOLLOWERS:
            arrive(1)
        before = list(map(sockets_on, deployment["api"]))
        arrive(5 * len(before))
        assert all(sockets_on(node) >= had + 4 for node, had in zip(deployment["api"], before, strict=True))
