import re

import httpx
import psutil
import pytest

from tests.client import WITH_OPERATOR, Client, measured, seated
from tests.end_to_end.play import GAME, finish
from tests.processes import Serve, eventually, free_port

pytestmark = pytest.mark.slow


def test_each_of_several_nodes_serves_the_one_port_and_is_replaced_if_it_dies(tmp_path):
    metrics_url = f"http://127.0.0.1:{(port := free_port())}"
    with Serve(tmp_path, "--nodes", 2, env=WITH_OPERATOR | {"CROUPIER_METRICS_PORT": port}) as serve:

        def sockets(url):
            found = measured(url)
            return [found.get(f"croupier_sockets:{node}") for node in (1, 2, "worker")]

        def nodes():
            children = psutil.Process(serve.pid).children()
            return {child for child in children if "api" in child.cmdline()}

        ann, bob = (Client(serve.url).register() for _ in range(2))
        table = seated(GAME, ann, bob)
        first, second = nodes()
        first.suspend()
        with ann.live(table) as at_second:
            first.resume()
            second.suspend()
            with bob.live(table) as at_first:
                second.resume()
                finish(table, ann, bob)
                assert (
                    at_first.wait_for(status="waiting")["hash"]
                    == at_second.wait_for(status="waiting")["hash"]
                )
                eventually(lambda: sockets(serve.url) == sockets(metrics_url) == [1, 1, 0])
        families = re.findall(r"# TYPE (\w+)", httpx.get(f"{metrics_url}/metrics", trust_env=False).text)
        assert len(families) == len(set(families)) > 0
        assert httpx.get(f"{serve.url}/metrics", trust_env=False).status_code == 401
        first.kill()
        serve.wait_for_output(r"API node \d stopped")
        eventually(lambda: len(nodes() - {first}) == 2)
        eventually(lambda: sockets(metrics_url) == [0, 0, 0])
