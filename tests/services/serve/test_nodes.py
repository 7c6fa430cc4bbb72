import psutil
import pytest

from tests.client import Client, measured, seated
from tests.end_to_end.play import GAME, finish
from tests.processes import Serve, eventually

pytestmark = pytest.mark.slow


def test_each_of_several_nodes_serves_the_one_port_and_is_replaced_if_it_dies(tmp_path):
    with Serve(tmp_path, "--nodes", 2) as serve:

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
        sockets = {name for name in measured(serve.url) if name.startswith("croupier_sockets")}
        assert sockets in ({"croupier_sockets:1"}, {"croupier_sockets:2"})
        first.kill()
        serve.wait_for_output(r"API node \d stopped")
        eventually(lambda: len(nodes() - {first}) == 2)
