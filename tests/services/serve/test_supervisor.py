"""The supervisor alone, over shell scripts that stand in for Redis, the API and the worker."""

import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.processes import Process, eventually, is_running

pytestmark = pytest.mark.slow

SUPERVISOR = """
import json, pathlib, sys
from services.platform.processes import child_process
from services.serve import supervisor
from services.platform.settings import StartupError

{setup}
def program(name, script):
    return supervisor.Program(
        name=name, command=["sh", "-c", script, name], is_ready=pathlib.Path(name).exists
    )

try:
    stages = [[program(name, script)] for name, script in {scripts!r}.items()]
    supervisor.supervise(stages, on_ready=lambda: print("ready", flush=True))
except StartupError as error:
    sys.exit(str(error))
"""
BECOME_READY = 'echo $$ > "$0.new"; mv "$0.new" "$0"'
SLEEPER = f"{BECOME_READY}; exec sleep 600"


def polite(stop_delay_s):
    farewell = f"sleep {stop_delay_s}; echo $0 stopped; exit"
    return f"trap '' INT HUP; trap '{farewell}' TERM; {BECOME_READY}; while :; do sleep 0.05; done"


@pytest.fixture
def supervisor(tmp_path):
    def make(setup="", **scripts):
        return Process([sys.executable, "-c", SUPERVISOR.format(setup=setup, scripts=scripts)], cwd=tmp_path)

    return make


def running(pid_file: Path, other_than=None):
    def started():
        return pid_file.exists() and (pid := int(pid_file.read_text())) != other_than and pid

    return psutil.Process(eventually(started, f"{pid_file.name} to start"))


def test_a_stage_starts_only_when_the_one_before_is_ready(supervisor):
    store = f"sleep 0.3; echo store is up; {SLEEPER}"
    with supervisor(store=store, node=f"echo node is up; {SLEEPER}") as process:
        process.wait_for_output("ready")
        assert process.output.splitlines() == ["store is up", "node is up", "ready"]


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stages_stop_in_reverse_order(supervisor, signum):
    outside_nohup = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    with supervisor(outside_nohup, store=polite(0), node=polite(0.3)) as process:
        process.wait_for_output("ready")
        assert process.stop(signum) == 0
        assert process.output.splitlines() == ["ready", "node stopped", "store stopped"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_children_share_the_process_group_but_do_not_hear_the_terminal():
    show = "ChildProcess(['grep', '-E', '^(NSpgid|SigBlk)', '/proc/self/status']).process.wait()"
    with Process(
        [sys.executable, "-c", f"from services.platform.processes.child_process import ChildProcess; {show}"]
    ) as process:
        process.wait()
        status = {name: values[-1] for name, *values in map(str.split, process.output.splitlines())}
        assert int(status["NSpgid:"]) == process.pid
        assert int(status["SigBlk:"], 16) == 1 << (signal.SIGINT - 1) | 1 << (signal.SIGHUP - 1)


def test_a_hangup_is_ignored_under_nohup(supervisor, tmp_path):
    with supervisor("import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)", node=SLEEPER) as process:
        process.wait_for_output("ready")
        os.kill(process.pid, signal.SIGHUP)
        running(tmp_path / "node").kill()
        process.wait_for_output("restarting")
        assert process.running


def test_a_child_is_restarted_however_often_it_is_killed(supervisor, tmp_path):
    with supervisor("supervisor.MAX_FAILED_STARTS = 2", node=SLEEPER) as process:
        process.wait_for_output("ready")
        node = running(tmp_path / "node")
        for _ in range(3):
            node.kill()
            node = running(tmp_path / "node", other_than=node.pid)
        assert process.output.count("node stopped (signal 9); restarting it") == 3


def test_a_child_that_fails_at_first_start_gives_one_line_and_stops_the_rest(supervisor, tmp_path):
    with supervisor(store=SLEEPER, node="exit 3") as process:
        assert process.wait() == 1
        [line] = process.output.splitlines()
        assert line.startswith("node can't start (exit status 3)")
        assert not psutil.pid_exists(int((tmp_path / "store").read_text()))


def test_a_child_that_can_no_longer_start_is_given_up_on(supervisor, tmp_path):
    with supervisor(node=f"test -e node && exit 3; {SLEEPER}") as process:
        process.wait_for_output("ready")
        running(tmp_path / "node").kill()
        assert process.wait() == 1
        assert process.output.count("(exit status 3); restarting it") == 4
        assert process.output.splitlines()[-1].startswith("node can't start (exit status 3)")


def test_crashes_after_steady_runs_do_not_add_up(supervisor):
    setup = "supervisor.STEADY_S = 0.1; supervisor.MAX_FAILED_STARTS = 2"
    crashes_when_told = f"{BECOME_READY}; until test -e crash; do sleep 0.02; done; sleep 0.15; exit 3"
    with supervisor(setup, node=crashes_when_told) as process:
        process.wait_for_output("ready")
        (process.cwd / "crash").touch()
        process.wait_until(lambda: process.output.count("restarting") >= 3)
        assert process.stop() == 0


def test_a_child_that_will_not_stop_is_killed(supervisor, tmp_path):
    with supervisor("supervisor.STOP_GRACE_S = 0.1", node=f"trap '' TERM; {SLEEPER}") as process:
        process.wait_for_output("ready")
        node = running(tmp_path / "node")
        assert process.stop() == 0
        assert not is_running(node)


def test_a_slow_start_is_explained_and_can_be_interrupted(supervisor):
    with supervisor("supervisor.SLOW_START_S = 0", store="exec sleep 600", node="echo node is up") as process:
        process.wait_for_output("still waiting")
        assert process.interrupt() == 0
        assert process.output.splitlines() == ["croupier: still waiting for store to be ready"]


@pytest.mark.parametrize("setup", ["", "child_process._prctl = None"], ids=["natively", "without prctl"])
def test_children_die_when_the_supervisor_alone_is_killed(supervisor, setup):
    with supervisor(setup, store=SLEEPER, node=SLEEPER) as process:
        process.wait_for_output("ready")
        children = psutil.Process(process.pid).children()
        assert len(children) >= 2
        process.stop(signal.SIGKILL)
        eventually(lambda: not any(map(is_running, children)), "the children to die")


def test_a_supervisor_with_nothing_to_watch_sleeps_with_no_timer(supervisor):
    spy = (
        "import select; real = select.select; select.select = lambda *a: print(a[3], flush=True) or real(*a)"
    )
    with supervisor(spy, node=SLEEPER) as process:
        assert process.wait_for_output(r"ready\n(.*)\n")[1] == "None"
