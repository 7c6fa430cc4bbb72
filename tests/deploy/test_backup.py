"""The runbook's backup and restore, on the Compose file's service."""

import re
import shutil
import time

from redis import Redis

from services.platform.commit.tables import TABLES
from tests.client import refused
from tests.deploy.deployment import ROOT
from tests.end_to_end.play import dealt, play_games
from tests.processes import CROUPIER, eventually

PAGE = (ROOT / "docs/backups.md").read_text()
TURN_MS = 6000


def as_the_runbook_says(command, deployment, folder):
    service, words = re.search(rf"docker compose run .* (\w+) ({command} /backups)", PAGE).groups()
    done = deployment[service][0].run(*CROUPIER, *words.replace("/backups", str(folder)).split())
    assert done.returncode == 0, done.stderr


def lose_redis(deployment):
    [redis] = deployment["redis"]
    for container in (*deployment["api"], *deployment["worker"], redis):
        container.kill()
    shutil.rmtree(redis.cwd / "appendonlydir")
    redis.start()


def test_a_restore_voids_the_running_game_and_times_nobody_out(deployment, anyone, ann, bob, tmp_path):
    table, *_ = dealt(ann, bob, turn_ms=TURN_MS)
    deadline = anyone.view(table)["deadline"]
    for worker in deployment["worker"]:  # or on a slow machine the game would time out before the backup
        worker.kill()
    as_the_runbook_says("backup", deployment, tmp_path)
    timeouts, latecomer = anyone.records(table, "turn_timed_out"), anyone.register()

    lose_redis(deployment)
    shutil.rmtree(deployment.archive)
    eventually(lambda: time.time() * 1000 > deadline, "the deadline to pass while all is down")
    as_the_runbook_says("restore", deployment, tmp_path)
    deployment.up()

    view = anyone.wait_for(table, status="waiting")
    assert (view["last_result"]["reason"], [seat["stack"] for seat in view["seats"]]) == (
        "voided",
        [1000, 1000],
    )
    assert len(anyone.records(table, "turn_timed_out")) <= len(timeouts)
    with refused(401, "unauthorized"):
        latecomer.get("/v1/me")
    assert [deployment["worker"][0].run(*CROUPIER, check).returncode for check in ("ledger", "audit")] == [
        0,
        0,
    ]


def test_a_backup_that_is_older_than_the_archive_restores_beside_it_and_takes_another_course(
    deployment, anyone, ann, bob, tmp_path
):
    [worker, *_] = deployment["worker"]
    table, *_ = dealt(ann, bob, pause_ms=0)

    def play_and_archive(games):
        for _ in range(games):
            lead = anyone.wait_for(table, status="playing")["state"]["lead"]
            play_games(1, table, *(ann, bob)[:: -1 if lead else 1])
        assert worker.run(*CROUPIER, "archive").returncode == 0
        return anyone.export(table)[1]

    at_the_backup = play_and_archive(2)
    as_the_runbook_says("backup", deployment, tmp_path)
    lost = play_and_archive(2)

    lose_redis(deployment)
    as_the_runbook_says("restore", deployment, tmp_path)
    deployment.up()
    anew, kept = play_and_archive(2), len(at_the_backup)
    assert anew[kept - 1]["hash"] == at_the_backup[-1]["hash"]
    assert anew[kept]["hash"] != lost[kept]["hash"]

    with Redis.from_url(deployment.redis_url) as client:
        assert client.delete(TABLES.stream(table).segments)
    assert [worker.run(*CROUPIER, command).returncode for command in ("rebuild", "ledger")] == [0, 0]
    assert anyone.export(table)[1] == anew
