"""All the keys that a real service left in Redis. Every later version must open them and play on.

redis-N.json.gz holds the commands that write those keys, its players' tokens and what it answered to them.
archived-N.json.gz holds that same service once archived: its keys and segments, with bytes as Latin-1.
Add to these files, but never change one: a failure here means that an operator's data has broken.
"""

import pytest

from tests.client import Client, refused
from tests.processes import Api, Redis, Worker, croupier
from tests.saved_redis.loading import holds, load, write_keys, write_segments


def as_it_was(client, number, folder):
    for write in load(f"redis-{number}")["writes"]:
        client.execute_command(*write)


def archived_then(client, number, folder):
    saved = load(f"archived-{number}")
    write_keys(saved, client)
    write_segments(saved, folder)


@pytest.mark.parametrize(
    ("number", "restore", "archive_now"),
    [(1, as_it_was, False), (1, as_it_was, True), (1, archived_then, False)],
)
def test_saved_data_gives_the_same_answers_and_play_goes_on(number, restore, archive_now, tmp_path, folder):
    saved, env = load(f"redis-{number}"), folder.env if restore is archived_then else {}
    with Redis(tmp_path, durable=False) as redis:
        with redis.client() as client:
            restore(client, number, folder)
        if archive_now:
            assert croupier("archive", "--redis-url", redis.url, env=folder.env).returncode == 0
            assert folder.names()
        with Api(redis.url, env) as api:
            anyone, people = Client(api.url), [Client(api.url, **player) for player in saved["players"]]
            callers = {caller.name: caller for caller in (anyone, *people)}
            for answer in saved["answers"]:
                reply = callers[answer["player"]].call("GET", answer["path"]).json()
                assert holds(reply, answer["reply"]), answer["path"]

            with refused(409, "name_taken"):
                anyone.register("\u0410nn")

            sent = saved["sent"]  # a command that is no longer taken, whose id must still be known
            with refused(409, "id_reused"):
                people[0].send(sent["table"], "commit_entropy", commitment="0" * 64, id=sent["command"]["id"])
            for table in saved["playing"]:
                mover = people[anyone.view(table)["to_act"][0]]
                mover.send(table, **mover.view(table)["you"]["legal"][0])
                log = tmp_path / "log.jsonl"
                log.write_bytes(anyone.call("GET", f"/v1/tables/{table}/export").content)
                assert croupier("verify", log).returncode == 0
            with Worker(redis.url):
                anyone.wait_for(saved["settling"], lambda view: view["status"] != "settling")
        assert croupier("ledger", "--redis-url", redis.url, env=env).returncode == 0
