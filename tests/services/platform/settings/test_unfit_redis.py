"""A Redis that could lose data is refused at the start, and isn't used if it becomes so later."""

import re
import shlex
import subprocess

import pytest

from tests.client import Client, refused
from tests.deploy import programs
from tests.end_to_end.play import dealt
from tests.faults import cluster as clusters
from tests.processes import DEFAULT_DURABILITY, Api, Redis, Worker, croupier, eventually

pytestmark = pytest.mark.slow


def refusal(url, command="api --port 0", env=DEFAULT_DURABILITY):
    done = croupier(*command.split(), "--redis-url", url, env=env)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    return line


def mend_as_told(message):
    program, *arguments = shlex.split(re.search("`(redis-cli .*?)`", message)[1])
    assert subprocess.check_output([programs.folder() / program, *arguments], text=True) == "OK\n"


@pytest.mark.parametrize("command", ["api --port 0", "worker", "serve --port 0"])
def test_a_redis_with_its_own_defaults_is_refused(redis_url, command):
    assert re.search("neither an append-only file.*CROUPIER_ALLOW_DATA_LOSS=on", refusal(redis_url, command))


@pytest.mark.parametrize(
    "options",
    [
        "--appendonly no --appendfsync everysec --maxmemory-policy allkeys-lru",
        "--appendfsync everysec",
        "--no-appendfsync-on-rewrite yes",
        "--maxmemory-policy volatile-ttl",
    ],
)
def test_the_one_command_that_is_given_mends_it(tmp_path, options):
    with Redis(tmp_path, *options.split()) as redis:
        mend_as_told(refusal(redis.url))
        with redis.client() as client:
            eventually(lambda: not client.info()["aof_rewrite_in_progress"])
        with Api(redis.url, DEFAULT_DURABILITY) as api:
            ann = Client(api.url).register()
            del redis.command[-len(options.split()) :]  # as when its configuration has been mended too
            redis.restart()
            eventually(api.is_ready)
            assert ann.balance == 10_000


def test_a_redis_that_is_made_forgetful_under_a_node_is_not_used_until_it_is_mended(tmp_path):
    with Redis(tmp_path) as redis, redis.client() as client, Api(redis.url, DEFAULT_DURABILITY) as api:
        anyone = Client(api.url)
        for setting in (("maxmemory-policy", "allkeys-lru"), ("appendonly", "no")):
            before = len(api.output)
            client.config_set(*setting)
            eventually(lambda: not api.is_ready())
            with refused(503, "unavailable"):
                anyone.register()
            mend_as_told(api.output[before:])
            eventually(api.is_ready)


SLOW_REWRITE = "--rdb-key-save-delay", "600000000"  # microseconds


def test_a_node_starts_and_serves_during_the_first_routine_rewrite_of_the_file(tmp_path):
    with (
        Redis(tmp_path, "--auto-aof-rewrite-min-size", "1000", *SLOW_REWRITE) as redis,
        redis.client() as client,
    ):
        client.set("filler", "x" * 2000)
        eventually(lambda: client.info()["aof_rewrite_in_progress"])
        with Api(redis.url, DEFAULT_DURABILITY) as api:
            assert Client(api.url).register().balance == 10_000
        client.config_set("appendonly", "no")  # which ends the child that is rewriting


def test_a_file_that_has_been_turned_on_does_not_count_until_it_is_written(tmp_path):
    with Redis(tmp_path, "--appendonly", "no", *SLOW_REWRITE) as redis, redis.client() as client:
        client.set("filler", "x")
        client.config_set("appendonly", "yes")
        assert "neither an append-only file" in refusal(redis.url)
        client.config_set("appendonly", "no")


class Redis6(Redis):
    def program(self):
        return programs.folder(("redis-server 6.2.*",)) / "redis-server"


def test_redis_6_is_refused_by_name_even_if_loss_is_allowed(tmp_path):
    with Redis6(tmp_path) as redis:
        assert re.search(r"Redis 6\.2\.\d+ is too old", refusal(redis.url, env={}))


class OldMember(clusters.Member):
    def program(self):
        return programs.folder(("redis-server 7.0.*",)) / "redis-server"


def test_a_cluster_that_can_lose_a_moved_shard_is_refused_by_name(tmp_path):
    with OldMember(tmp_path) as member:
        member.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        assert re.search(r"Redis 7\.0\.\d+ is too old for a Cluster.*7\.2\.4", refusal(member.url))


def test_clocks_run_out_on_a_cluster_behind_a_proxy(tmp_path, redis_url):
    with clusters.Member(tmp_path) as member:
        member.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        eventually(lambda: "cluster_state:ok" in member.call("CLUSTER", "INFO"))
        member.call("ACL", "SETUSER", "default", "-cluster")
        assert "CROUPIER_QUEUE_URL" in refusal(member.url, "worker")
        env = DEFAULT_DURABILITY | {"CROUPIER_QUEUE_URL": redis_url}
        with Worker(member.url, env) as worker, Api(member.url, env) as api:
            anyone = Client(api.url)
            table, *_ = dealt(anyone.register(), anyone.register(), turn_ms=100)
            eventually(lambda: anyone.records(table, "turn_timed_out"), "a clock to run out")
            assert "warning" not in api.output + worker.output
        assert croupier("ledger", "--redis-url", member.url).returncode == 0


def test_an_error_that_only_background_work_meets_is_logged(tmp_path):
    with Redis(tmp_path) as redis, redis.client() as client, Worker(redis.url) as worker:
        worker.wait_for_output("worker_started")
        client.execute_command("ACL SETUSER default -zrange")
        worker.wait_for_output("(?i)zrange.*redis_error|can't run this command.*redis_error")


@pytest.mark.parametrize(("how", "words"), [("killed", "may have emptied it"), ("filled", "has evicted")])
def test_the_ledger_fails_on_a_redis_that_was_allowed_to_forget_and_did(tmp_path, how, words):
    with Redis(tmp_path, "--maxmemory-policy", "allkeys-lru", durable=False) as redis:
        with Api(redis.url) as api:
            Client(api.url).register()
        assert croupier("ledger", "--redis-url", redis.url).returncode == 0
        if how == "killed":
            redis.restart()
        else:
            with redis.client() as client:
                client.config_set("maxmemory", 1)
                eventually(lambda: not client.dbsize())
        done = croupier("ledger", "--redis-url", redis.url)
        assert (done.returncode, words in done.stdout) == (1, True)
