"""Time is judged by the log's own clock, so a slow machine only makes these tests take longer."""

import time

import pytest

from events.redis.keys import Stream
from tests.client import refused, seated
from tests.end_to_end.play import GAME, dealt, finish
from tests.processes import eventually

TURN_MS = 3000  # long enough for a busy machine to stop a process in mid-turn


def sleep_past(moment_ms):
    time.sleep(max(0, moment_ms / 1000 - time.time()) + 0.1)


def deadlines_met(records):
    """Checks each time-out against the deadline that the log last gave its seat, and counts them."""
    deadlines, count = {}, 0
    for record in records:
        data = record["data"]
        if record["type"] in ("turn_started", "clock_extended"):
            deadlines[data["seat"]] = data["deadline"]
        elif record["type"] == "turn_timed_out":
            assert record["at"] >= data["deadline"] == deadlines.pop(data["seat"])
            count += 1
    return count


def assert_extended_once_over(outage_ms, anyone, table, before):
    """The seat on the clock gets back the time that it had left, and times out only after that."""
    [seat] = before["to_act"]
    anyone.wait_for(table, lambda view: view["to_act"] != [seat])
    records = anyone.records(table)
    since = records[before["seq"] :]
    [extension] = [
        record["data"]
        for record in since
        if record["type"] == "clock_extended" and record["data"]["gap_from"] < outage_ms
    ]
    began = max(extension["gap_from"], records[before["seq"] - 1]["at"])
    assert extension["gap_to"] > outage_ms
    assert (extension["seat"], extension["deadline"]) == (
        seat,
        before["deadline"] + extension["gap_to"] - began,
    )
    first = next(record for record in since if record["type"] == "turn_timed_out")
    assert first["data"]["deadline"] >= extension["deadline"]
    assert deadlines_met(records)


def test_no_time_out_fires_early_and_time_outs_alone_empty_a_table(anyone, ann, bob):
    settings = {"pause_ms": 0, "max_timeouts": 2, "bank_ms": 50, "buy_in": 100}
    tables = [seated(GAME, ann, bob, turn_ms=100 + 13 * number, **settings) for number in range(12)]
    for table in tables:
        anyone.wait_for(table, seats=[])
        assert deadlines_met(anyone.records(table)) == 4
        assert [result["number"] for result in anyone.items(f"/v1/tables/{table}/games")] == [1, 2]


def test_a_move_and_its_time_out_are_never_both_in_the_log(anyone, ann, bob):
    for early_ms in (30, 6, 3, 0, -3):
        table = seated(GAME, ann, bob, turn_ms=150, buy_in=100)
        [started, *_] = anyone.records(table, "turn_started")
        seat = started["data"]["seat"]
        lead = (ann, bob)[seat]
        move = {"type": "ready", "turn": lead.view(table, at=started["seq"])["you"]["turn"]}
        time.sleep(max(0, (started["data"]["deadline"] - early_ms) / 1000 - time.time()))
        reply = lead.request("POST", f"/v1/tables/{table}/commands", json=move)
        endings = [
            record["type"]
            for record in anyone.records(table)
            if record["type"] in ("turn_taken", "turn_timed_out") and record["data"]["seat"] == seat
        ]
        assert (reply.json().get("code"), endings) in [
            (None, ["turn_taken"]),
            ("stale_turn", ["turn_timed_out"]),
        ]


def test_after_everything_is_killed_no_move_is_lost_and_nobody_is_timed_out(service, anyone, ann, bob):
    table, lead, _ = dealt(ann, bob, turn_ms=TURN_MS)
    acknowledged = lead.send(table, "build", id="last words")
    for process in service.processes:
        process.kill()
    sleep_past(acknowledged["deadline"])
    service.revive()
    assert lead.view(table, at=acknowledged["seq"]) | {"now": 0} == acknowledged | {"now": 0}
    assert lead.send(table, "build", id="last words")["hash"] == acknowledged["hash"]
    assert (ann.balance, bob.balance) == (9000, 9000)
    assert_extended_once_over(acknowledged["deadline"], anyone, table, acknowledged)


def test_while_only_the_api_is_down_nobody_is_timed_out(service, anyone, ann, bob):
    table, lead, _ = dealt(ann, bob, turn_ms=TURN_MS)
    before = lead.send(table, "build")
    service.api.kill()
    sleep_past(before["deadline"])
    service.revive()
    assert_extended_once_over(before["deadline"], anyone, table, before)


def test_while_only_the_workers_are_down_clocks_run_and_nobody_is_paid(service, anyone, ann, bob):
    service.worker.kill()
    unpaid, *players = dealt(ann, bob)
    ended = finish(unpaid, *players)
    timed, lead, _ = dealt(ann, bob, turn_ms=2500)  # a silence of this length would extend a clock
    before = lead.view(timed)
    sleep_past(before["deadline"])
    with refused(409, "stale_turn"):
        lead.send(timed, "build")
    [time_out] = anyone.records(timed, "turn_timed_out")
    assert time_out["data"] == {"seat": before["you"]["seat"], "deadline": before["deadline"]}
    assert anyone.view(timed)["escrow"] == 20
    assert ann.view(unpaid)["hash"] == ended["hash"]
    assert (ended["status"], ended["escrow"]) == ("settling", 20)

    service.revive()
    paid = anyone.wait_for(unpaid, status="waiting")
    assert paid["escrow"] == (0 if ended["last_result"]["winners"] else 20)
    assert len(anyone.records(unpaid, "escrow_paid") + anyone.records(unpaid, "escrow_rolled_over")) == 1


@pytest.mark.parametrize("lost", ["queue", "worker"])
def test_a_time_out_that_was_leased_and_lost_still_happens_once(service, anyone, ann, bob, lost):
    service.queue.freeze()  # so that the worker gets no further than the lease
    table = seated(GAME, ann, bob, turn_ms=100)
    deadline, stream = anyone.view(table)["deadline"], Stream.named(f"table:{table}")
    with service.redis.client() as redis:
        eventually(lambda: redis.zscore(stream.shard.due("clock"), stream.name) > deadline, "the lease")
    getattr(service, lost).kill()
    assert anyone.records(table, "turn_timed_out") == []
    service.revive()
    anyone.wait_for(table, status="waiting")
    records = anyone.records(table)
    assert deadlines_met(records) == 2
    assert [record["type"] for record in records].count("game_settled") == 1
