"""Real services, backed up under load and restored into another shape of Redis."""

import json
import sys

import pytest

from tests.client import Client, RetryingClient, refused
from tests.end_to_end.play import dealt, finish
from tests.faults import cluster as clusters
from tests.faults import deployment
from tests.faults.crowd import playing
from tests.faults.league import League
from tests.processes import DEFAULT_DURABILITY, PATIENCE_S, Api, Process, Serve, Worker, croupier

pytestmark = [pytest.mark.slow, pytest.mark.long]

_DIES_HALFWAY = """
import os, signal
from services import cli
from services.features.backups import cut

cut.extensions = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
cli.main()
"""


def succeeds(*arguments, env=None):
    done = croupier(*arguments, env=DEFAULT_DURABILITY | (env or {}))
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def balances_and_audits(*store, env=None):
    assert json.loads(succeeds("ledger", "--json", *store, env=env))["grants"]
    assert json.loads(succeeds("audit", "--json", "--jobs", 1, *store, env=env))["games"]


def test_a_busy_cluster_with_its_archive_on_s3_moves_into_a_data_folder(tmp_path, bucket, backups):
    with deployment.running(tmp_path, bucket, cluster=True, workers=1) as site:
        source = ("--redis-url", site.store.url)
        with playing(site, seed=1, turn_ms=2000, restless=True) as crowd:
            league = League(crowd.anyone, site.urls, 2000)
            league.start()
            site.workers[0].wait_until(bucket.names, "some play to be archived")
            succeeds("backup", backups, *source, env=bucket.credentials)
            [first] = backups.iterdir()
            with Process(
                [sys.executable, "-c", _DIES_HALFWAY, "backup", backups, *source], bucket.env
            ) as killed:
                assert killed.wait() == -9
            assert "Restored backup 1," in succeeds("restore", backups, "--data-dir", tmp_path / "first")

            crowd.wait_for_play()
            acknowledged = [(p.table, a.seq, a.hash) for p in crowd.players for a in p.answers if a.seq]
            assert "Backup 2 is in" in succeeds("backup", backups, *source, env=bucket.credentials)
            league.going_home.set()
        league.join(PATIENCE_S)
    assert (len(list(backups.iterdir())), first.exists()) == (2, True)

    succeeds("restore", backups, "--data-dir", tmp_path / "second")
    for folder in ("first", "second"):
        balances_and_audits("--data-dir", tmp_path / folder)
    assert list((tmp_path / "second/archive").rglob("*.json.zst"))
    with Serve(tmp_path / "second") as serve:
        anyone = Client(serve.url)
        kept = {(table, one["seq"], one["hash"]) for table in crowd.tables for one in anyone.records(table)}
        assert kept >= set(acknowledged)


def decks(player, table):
    """The order of each deck that is no longer a secret."""
    shuffles = player.records(table, "deck_shuffled")
    return [one["secret"]["data"]["cards"] for one in shuffles if "secret" in one]


def test_a_data_folder_moves_into_a_cluster_and_no_card_is_dealt_again(tmp_path, bucket, backups, redis_url):
    with Serve(tmp_path / "data") as serve:
        anyone = Client(serve.url)
        ann = Client(
            serve.url, **_player(anyone.post("/v1/players", {"name": "Ann", "password": "the old one"}))
        )
        table, *players = dealt(ann, anyone.register(), pause_ms=0)
        players[0].send(table, "ready")
        players[1].post(f"/v1/tables/{table}/chat", {"text": "good luck"})
        keys = anyone.get("/.well-known/jwks.json")
        succeeds("backup", backups, "--data-dir", tmp_path / "data")

        latecomer = anyone.register()
        players[1].send(table, "ready")
        anyone.wait_for(table, game_number=2)
        finish(table, *reversed(players))
        seen = decks(anyone, table)

    with clusters.running(tmp_path / "cluster") as cluster:
        said = succeeds("restore", backups, "--redis-url", cluster.url, env=bucket.env)
        assert all(word in said for word in ("refunded: 1.", "Sessions", "Passwords", "Bans", "Signing keys"))
        env = DEFAULT_DURABILITY | bucket.env | {"CROUPIER_QUEUE_URL": redis_url}
        with Worker(cluster.url, env), Api(cluster.url, env) as api:
            anyone = RetryingClient(api.url)
            *players, latecomer = (
                RetryingClient(api.url, one.id, one.name, one.token) for one in (*players, latecomer)
            )
            assert anyone.wait_for(table, game_number=2)["last_result"]["reason"] == "voided"
            finish(table, *reversed(players))
            voided, after = decks(anyone, table)[:2]
            assert (voided, after in seen) == (seen[0], False)

            assert anyone.post("/v1/sessions", {"name": "Ann", "password": "the old one"})["id"] == ann.id
            assert [one["text"] for one in anyone.get(f"/v1/tables/{table}/chat")["items"]] == ["good luck"]
            assert anyone.get("/.well-known/jwks.json") == keys
            assert [listed["id"] for listed in anyone.items("/v1/tables")] == [table]
            with refused(401, "unauthorized"):
                latecomer.get("/v1/me")
            balances_and_audits("--redis-url", cluster.url, env=bucket.env)


def _player(login):
    return {name: login[name] for name in ("id", "name", "token")}
