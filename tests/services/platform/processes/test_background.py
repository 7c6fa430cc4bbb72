"""A node never serves on without its background tasks, and never ends without saying why."""

import asyncio
import json
import resource
import signal
import sys

import psutil
import pytest
from structlog.testing import capture_logs

from services.platform.processes.background import Background
from tests.processes import CROUPIER, Api

WITH_A_BROKEN_HEARTBEAT = """
from services.api import heartbeat
from services.cli import main

heartbeat.BEAT_EVERY_S = "a while"
main()
"""


async def returns():
    pass


async def raises():
    raise KeyError


async def awaits_something_cancelled():
    future = asyncio.Future()
    future.cancel()
    await future


@pytest.mark.parametrize(
    ("work", "fails"), [(returns, False), (raises, True), (awaits_something_cancelled, True)]
)
async def test_a_task_fails_unless_it_returns_or_runs_until_the_node_stops(work, fails):
    background = Background()
    with capture_logs() as logs:
        async with background.running(work(), asyncio.Event().wait()):
            for _ in range(2):  # the task runs, and then its callback does
                await asyncio.sleep(0)
    assert background.has_failed == fails
    assert [line["task"] for line in logs] == [work.__name__] * fails


@pytest.mark.slow
def test_a_node_whose_heartbeat_fails_says_why_and_exits_with_1(redis_url):
    api = Api(redis_url)
    api.command[: len(CROUPIER)] = [sys.executable, "-c", WITH_A_BROKEN_HEARTBEAT]
    api.is_ready = lambda: True
    with api:
        assert api.wait() == 1
        [error] = [json.loads(line) for line in api.output.splitlines() if '"level": "error"' in line]
    assert (error["event"], error["task"]) == ("api_failed", "create.<locals>.migrate_and_beat")
    assert "TypeError" in error["exception"]


@pytest.mark.slow
def test_a_node_that_crashes_in_compiled_code_says_where(redis_url):
    with Api(redis_url) as api:
        psutil.Process(api.pid).rlimit(resource.RLIMIT_CORE, (0, 0))
        assert api.stop(signal.SIGSEGV) == -signal.SIGSEGV
        assert "Segmentation fault" in api.output
        assert "server.py" in api.output
