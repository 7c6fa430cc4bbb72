import os
import re
import signal

import psutil
import pytest

from events.redis.keys import SHARDS
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.processes.child_process import python
from tests.faults.audit import Findings
from tests.faults.hosts import sandbox
from tests.faults.hosts.fairness import Outage, check_time_outs
from tests.processes import Process, eventually, is_running

TABLE, PLAYER = "a table", "a player"
ITS_SHARD, THE_WALLETS = TABLES.stream(TABLE).shard, WALLETS.stream(PLAYER).shard


@pytest.fixture
def namespaces():
    if obstacle := sandbox.obstacle():
        (pytest.fail if os.environ.get("REQUIRE_NAMESPACES") else pytest.skip)(obstacle)


@pytest.mark.thorough
@pytest.mark.long
@pytest.mark.timeout(600)
def test_with_packets_lost_and_a_host_cut_off_nothing_is_lost_and_no_clock_is_unfair(
    namespaces, tmp_path, pytestconfig
):
    env = {"TMPDIR": tmp_path, "PYTHONPATH": pytestconfig.rootpath}
    with Process(python("tests.faults.hosts", "--seed", "1"), env) as trial:
        eventually(lambda: not trial.running, "the trial to end", timeout_s=540)
        assert trial.wait() == 0, trial.output
        for counted in "acknowledged", "retries", "game ended", "packets lost", "time outs across the outage":
            assert re.search(rf"(?m)^ *[1-9]\d*  {counted}$", trial.output), counted


def test_killing_the_sandbox_ends_even_a_process_that_has_left_its_session(namespaces):
    with Process([*sandbox.UNSHARE, "sh", "-c", "setsid sleep 600 & echo started; wait"]) as outer:
        outer.wait_for_output("started")
        _shell, sleeper = psutil.Process(outer.pid).children(recursive=True)
        outer.stop(signal.SIGKILL)
        eventually(lambda: not is_running(sleeper), "the process to end")


def faults_of(down, timed_out_at, extended_to=None):
    """A turn of 5 s begins at 0. The shards that are `down` are so from 1 s to 7 s."""
    records = [
        {"type": "player_seated", "at": 0, "data": {"seat": 0, "player": PLAYER}},
        {"type": "turn_started", "at": 0, "data": {"seat": 0, "deadline": 5000}},
        {"type": "clock_extended", "at": 7000, "data": {"seat": 0, "deadline": extended_to or 5000}},
        {"type": "turn_timed_out", "at": timed_out_at, "data": {"seat": 0}},
    ]
    check_time_outs(found := Findings(), TABLE, records, 5000, Outage(1000, 7000, frozenset(down)))
    return found.faults


@pytest.mark.parametrize("shard", [ITS_SHARD, THE_WALLETS], ids=["the table's", "the wallet's"])
def test_a_clock_that_ran_while_a_shard_was_down_is_a_fault(shard):
    assert faults_of([shard], timed_out_at=11_000, extended_to=11_000) == []
    assert faults_of([shard], timed_out_at=11_000) == [
        "seat 0 at table a table could reach the service for 1000 ms of its 5000"
    ]


def test_an_outage_of_other_shards_needs_no_extension():
    assert faults_of(set(SHARDS) - {ITS_SHARD, THE_WALLETS}, timed_out_at=7000) == []


def test_a_time_out_before_the_last_deadline_shown_is_a_fault():
    assert faults_of([ITS_SHARD], timed_out_at=10_999, extended_to=11_000) == [
        "seat 0 at table a table timed out 1 ms before its deadline"
    ]
