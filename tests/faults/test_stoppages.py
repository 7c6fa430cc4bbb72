"""Whatever stops due work, a metric shows it. tests/deploy/test_alerts.py takes those to their alerts."""

import psutil
import pytest

from engine.messages import Lane
from events.redis.keys import Stream
from events.store.due import LEASE_MS
from services.audit.verify import verify
from tests.client import Client, measured, refused
from tests.end_to_end.play import GAME, dealt, finish
from tests.end_to_end.service import running
from tests.faults.audit import exported
from tests.faults.stepping import HOUR_S, SteppingRedis
from tests.processes import eventually


@pytest.fixture(scope="module")
def shared_service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("stoppages"), server=SteppingRedis) as service:
        yield service


@pytest.fixture
def service(shared_service):
    shared_service.revive()
    return shared_service


@pytest.fixture
def anyone(service):
    return Client(service.api.url)


@pytest.fixture
def redis(service):
    with service.redis.client() as client:
        yield client


def shows(service, metric, check):
    eventually(lambda: check(measured(service.api.url)[f"croupier_{metric}"]), f"{metric} to move")


def shows_owed(service, lane, longer_than_ms=0):
    shows(service, f"due_oldest_seconds:{lane}", lambda seconds: seconds * 1000 > longer_than_ms)


def shows_recovery(service, lane):
    shows(service, f"due_backlog:{lane}", lambda streams: streams == 0)


def ended(*players):
    """A table whose game is over, and is to be paid out."""
    table, *players = dealt(*players)
    finish(table, *players)
    return table


def test_with_the_queue_down_work_is_owed_for_longer_than_a_lease(service, anyone, ann, bob):
    service.queue.kill()
    table = ended(ann, bob)
    shows(service, "queue_up", lambda up: not up)
    shows_owed(service, Lane.CHORE, 1.25 * LEASE_MS)
    service.revive()
    anyone.wait_for(table, status="waiting")
    shows_recovery(service, Lane.CHORE)


@pytest.mark.parametrize("stop", ["freeze", "kill"])
def test_without_a_working_worker_work_is_owed(service, ann, bob, stop):
    shows(service, "processes:worker", bool)
    getattr(service.worker, stop)()
    ended(ann, bob)
    shows_owed(service, Lane.CHORE, 200)
    service.revive()
    shows_recovery(service, Lane.CHORE)


def test_with_the_bots_process_frozen_their_moves_are_owed(service, ann):
    service.worker.wait_for_output("bots_started")
    shows(service, "processes:bots", bool)
    [child] = psutil.Process(service.worker.pid).children()
    child.suspend()  # a dead one would be restarted
    table = ann.create(GAME, seats=2, pause_ms=0)
    ann.send(table, "sit", buy_in=100)
    if ann.send(table, "add_bot")["to_act"] == [0]:
        ann.send(table, "ready")
    shows_owed(service, Lane.BOT, 200)
    child.resume()
    ann.send(table, "close")
    shows_recovery(service, Lane.BOT)


def test_a_stream_that_keeps_failing_is_owed_while_it_backs_off(service, redis):
    stream = Stream.named("table:damaged")
    redis.set(stream.key, "no stream")
    redis.zadd(stream.shard.due(Lane.TRANSFER), {stream.name: 1})
    service.worker.wait_for_output("stream_failed")
    shows_owed(service, Lane.TRANSFER, HOUR_S * 1000)
    redis.delete(stream.key)
    redis.zadd(stream.shard.due(Lane.TRANSFER), {stream.name: 0})
    shows_recovery(service, Lane.TRANSFER)


def test_without_channels_a_node_says_what_to_grant_and_games_still_reach_the_history(
    service, redis, anyone, ann, bob
):
    redis.execute_command("ACL", "SETUSER", "default", "resetchannels")
    try:
        shows(service, "redis_channels_allowed", lambda allowed: not allowed)
        with refused(503, "unavailable") as refusal:
            anyone.get("/readyz")
        assert "ACL SETUSER <user> allchannels" in refusal.value.detail
        table = ended(ann, bob)
        [game] = eventually(lambda: anyone.items(f"/v1/players/{ann.id}/games"), "the payout")
        assert game["table"] == table
    finally:
        redis.execute_command("ACL", "SETUSER", "default", "&croupier:*")
    assert anyone.get("/readyz")


def test_a_full_redis_shows_as_full_and_as_down(service, redis):
    redis.config_set("maxmemory", 1)
    try:
        shows(service, "redis_memory_limit_bytes", lambda limit: limit == 1)
        shows(service, "redis_up", lambda up: not up)
    finally:
        redis.config_set("maxmemory", 0)


def test_when_redis_steps_an_hour_forward_and_back_clocks_run_and_games_are_paid(service, anyone, ann, bob):
    timed, *_ = dealt(ann, bob, turn_ms=2000)
    for by_s in (HOUR_S, -HOUR_S):
        steps = measured(service.api.url)["croupier_clock_steps_total"]
        service.redis.step(by_s)
        shows(service, "clock_steps_total", steps.__lt__)
    shows(service, "clock_offset_seconds", lambda seconds: seconds > HOUR_S / 2)
    anyone.wait_for(paid := ended(ann, bob), status="waiting")

    anyone.wait_for(timed, status="waiting")
    started, *_ = anyone.records(timed, "turn_started")
    timed_out, *_ = anyone.records(timed, "turn_timed_out")
    assert timed_out["at"] >= timed_out["data"]["deadline"] >= started["data"]["deadline"]
    assert anyone.records(timed, "clock_extended")
    assert all(verify(*exported(anyone, table)).ok for table in (timed, paid))
