"""The runbook's backup and restore, on a service that is being played on."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from redis import Redis

from services.commit.tables import TABLES
from tests.client import refused
from tests.deploy.deployment import ROOT
from tests.end_to_end.play import dealt, finish, play_games
from tests.processes import CROUPIER, croupier, eventually

RESTORE = ROOT / "deploy/restore.sh"
TURN_MS = 6000


def back_up(deployment):
    dump = deployment["redis"][0].run("redis-cli", "-u", deployment.redis_url, "--rdb", "-")
    assert dump.returncode == 0, dump.stderr
    return dump.stdout


def play_until(stop, table, *players):
    while not stop.is_set():
        play_games(1, table, *players)


def test_a_backup_taken_under_play_restores_the_service_and_times_nobody_out(
    deployment, anyone, ann, bob, tmp_path
):
    [redis], stop = deployment["redis"], Event()
    busy, *busy_players = dealt(ann, bob, pause_ms=0)
    with ThreadPoolExecutor(1) as pool:
        playing = pool.submit(play_until, stop, busy, *busy_players)
        try:
            receipt = anyone.wait_for(busy, lambda view: view["game_number"] >= 2)
            timed, *_ = dealt(ann, bob, turn_ms=TURN_MS)
            backup = back_up(deployment)
        finally:
            stop.set()
        playing.result()
    deadline, latecomer = anyone.view(timed)["deadline"], anyone.register()

    for container in (*deployment["api"], *deployment["worker"], redis):
        container.kill()
    shutil.rmtree(redis.cwd / "appendonlydir")
    assert redis.run("sh", RESTORE, input=backup).returncode == 0
    eventually(lambda: time.time() * 1000 > deadline, "the deadline to pass while all is down")
    restored_at = time.time() * 1000
    deployment.up()

    # On a slow machine the extended turn may run out too, but never the one that the outage used up.
    eventually(lambda: anyone.records(timed, "clock_extended"), "the clock to be extended")
    assert all(record["data"]["deadline"] > restored_at for record in anyone.records(timed, "turn_timed_out"))
    assert ann.balance == bob.balance == 8000
    later, *players = dealt(ann, bob)
    finish(later, *players)
    result = anyone.wait_for(later, status="waiting")["last_result"]
    with refused(401, "unauthorized"):
        latecomer.get("/v1/me")

    books = croupier("ledger", "--redis-url", deployment.redis_url, "--json")
    assert json.loads(books.stdout)["ok"], books.stdout
    for table, kept in ((busy, ("--head", f"{receipt['seq']}:{receipt['hash']}")), (timed, ())):
        log = tmp_path / f"{table}.jsonl"
        log.write_bytes(anyone.call("GET", f"/v1/tables/{table}/export").content)
        verdict = croupier("verify", log, *kept)
        assert verdict.returncode == 0, verdict.stdout

    redis.restart()
    # Each node reconnects in its own time, so one answer says nothing of the next.
    view = eventually(lambda: (r := anyone.request("GET", f"/v1/tables/{later}")).is_success and r.json())
    assert view["last_result"] == result


@pytest.mark.thorough
def test_a_backup_that_is_older_than_the_archive_restores_and_takes_another_course(
    deployment, anyone, ann, bob, tmp_path
):
    [redis], [worker, *_] = deployment["redis"], deployment["worker"]
    table, *_ = dealt(ann, bob, pause_ms=0)

    def play_and_archive(games):
        for _ in range(games):
            lead = anyone.view(table)["state"]["lead"]
            play_games(1, table, *(ann, bob)[:: -1 if lead else 1])
        assert worker.run(*CROUPIER, "archive").returncode == 0
        return anyone.export(table)

    at_the_backup, backup = play_and_archive(2), back_up(deployment)
    lost = play_and_archive(2)
    shutil.copytree(deployment.archive, tmp_path / "copy")

    for container in (*deployment["api"], *deployment["worker"], redis):
        container.kill()
    shutil.rmtree(deployment.archive)
    shutil.copytree(tmp_path / "copy", deployment.archive)
    assert redis.run("sh", RESTORE, input=backup).returncode == 0
    deployment.up()
    assert anyone.export(table) == at_the_backup

    anew = play_and_archive(2)
    assert anew[0]["head"]["hash"] != lost[0]["head"]["hash"]
    assert len(list(deployment.archive.rglob(f"{table}-*"))) == 3
    with Redis.from_url(deployment.redis_url) as client:
        client.delete(TABLES.stream(table).segments)
    assert [worker.run(*CROUPIER, command).returncode for command in ("rebuild", "ledger")] == [0, 0]
    assert anyone.export(table) == anew


@pytest.mark.parametrize(
    "spoil", [lambda dump: b"", lambda dump: dump[: len(dump) // 2]], ids=["empty", "cut short"]
)
def test_a_bad_backup_is_refused_and_replaces_nothing(deployment, tmp_path, spoil):
    [redis], old = deployment["redis"], tmp_path / "appendonlydir/old"
    old.parent.mkdir()
    old.touch()
    backup, restore = back_up(deployment), ("sh", "-c", 'cd "$1" && sh "$0"', RESTORE, tmp_path)

    assert redis.run(*restore, input=spoil(backup)).returncode == 1
    assert set(tmp_path.rglob("*")) == {old, old.parent}

    assert redis.run(*restore, input=backup).returncode == 0
    assert len(list(tmp_path.glob("replaced.*/appendonlydir/old"))) == 1
