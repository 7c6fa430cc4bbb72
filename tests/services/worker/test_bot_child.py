import os
import signal

import psutil
import pytest

from tests.processes import Redis, Worker, eventually, is_running

pytestmark = pytest.mark.slow


def child_of(worker, other_than=None):
    def find():
        return next(
            (c for c in psutil.Process(worker.pid).children() if c != other_than and is_running(c)), None
        )

    return worker.wait_until(find, "the bots' process")


@pytest.fixture
def worker(tmp_path):
    with Redis(tmp_path, durable=False) as redis, Worker(redis.url) as worker:
        worker.wait_for_output("worker_started")
        yield worker


def test_the_bots_process_is_niced_is_restarted_and_never_outlives_a_killed_worker(worker):
    worker.wait_for_output("bots_started")
    first = child_of(worker)
    assert first.nice() == min(19, os.nice(0) + 10)
    assert "redis://" not in " ".join(first.cmdline())
    first.kill()
    second = child_of(worker, other_than=first)
    worker.stop(signal.SIGKILL)
    eventually(lambda: not is_running(second), "the bots' process to end")


def test_a_worker_that_is_stopped_takes_the_bots_process_with_it(worker):
    child = child_of(worker)
    assert worker.stop() == 0
    assert not is_running(child)
