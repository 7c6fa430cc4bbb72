"""All the keys that a real service left in Redis. Every later version must open them and play on.

redis-N.json.gz holds the commands that write those keys, its players' tokens and what it answered to them.
Add to these files, but never change one: a failure here means that an operator's data has broken.
"""

import gzip
import json
from pathlib import Path

import pytest

from tests.client import Client
from tests.processes import Api, Redis, Worker, croupier


def holds(reply, saved):
    """A reply may have gained fields, and time has passed."""
    if isinstance(saved, dict):
        return all(
            name in reply and holds(reply[name], value) for name, value in saved.items() if name != "now"
        )
    if isinstance(saved, list):
        return len(reply) == len(saved) and all(map(holds, reply, saved))
    return reply == saved


@pytest.mark.parametrize("name", ["redis-1"])
def test_saved_data_gives_the_same_answers_and_play_goes_on(name, tmp_path):
    saved = json.loads(gzip.decompress(Path(__file__).with_name(f"{name}.json.gz").read_bytes()))
    with Redis(tmp_path, durable=False) as redis:
        with redis.client() as client:
            for write in saved["writes"]:
                client.execute_command(*write)
        with Api(redis.url) as api:
            anyone, people = Client(api.url), [Client(api.url, **player) for player in saved["players"]]
            callers = {caller.name: caller for caller in (anyone, *people)}
            for answer in saved["answers"]:
                reply = callers[answer["player"]].call("GET", answer["path"]).json()
                assert holds(reply, answer["reply"]), answer["path"]

            sent = saved["sent"]
            assert people[0].send(sent["table"], **sent["command"])["seq"] == sent["seq"]
            for table in saved["playing"]:
                mover = people[anyone.view(table)["to_act"][0]]
                mover.send(table, **mover.view(table)["you"]["legal"][0])
                log = tmp_path / "log.jsonl"
                log.write_bytes(anyone.call("GET", f"/v1/tables/{table}/export").content)
                assert croupier("verify", log).returncode == 0
            with Worker(redis.url):
                anyone.wait_for(saved["settling"], lambda view: view["status"] != "settling")
        assert croupier("ledger", "--redis-url", redis.url).returncode == 0
