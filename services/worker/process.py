"""`croupier worker`: one worker process."""

import asyncio
import os
import sys
import threading
from collections.abc import Coroutine
from contextlib import ExitStack
from functools import partial
from typing import Any

from engine.messages import Lane
from events.redis.database import Database
from services.features.registry import CONSUMERS, WORK
from services.platform.context import Context
from services.platform.health import survey
from services.platform.processes import children
from services.platform.settings import PREFIX, Settings, StartupError, redis_checks
from services.platform.telemetry import presence
from services.platform.telemetry.exporter import Exporter
from services.platform.work.dispatcher import Dispatcher
from services.platform.work.kinds import Routine
from services.platform.work.queue import set_on_signal
from services.platform.work.roster import Assignment
from services.platform.work.runners import RoutineRunner
from services.worker import work_loop

_NO_QUEUE = (
    "this Redis is a Cluster, which can't hold the job queue; set CROUPIER_QUEUE_URL to a single Redis"
)


def run(settings: Settings, exporter: Exporter) -> None:
    """Works until SIGTERM or SIGINT, and then finishes its job."""
    stopping = set_on_signal(threading.Event())  # first, so that a stop during start-up is a clean one
    if not settings.queue_url and asyncio.run(_is_cluster(settings.redis_url)):
        raise StartupError(_NO_QUEUE)

    def tasks(context: Context, assignment: Assignment) -> list[Coroutine[Any, Any, None]]:
        routines = (
            Dispatcher(context, RoutineRunner(context, one), assignment)
            for one in WORK
            if isinstance(one, Routine)
        )
        metrics = exporter.start(partial(survey, context, CONSUMERS))
        return [_check_redis(context), metrics, *(one.run() for one in routines)]

    # The URLs go in the environment, since `ps` would show a password in the arguments to any user.
    env = {f"{PREFIX}REDIS_URL": settings.redis_url, f"{PREFIX}QUEUE_URL": settings.queue_url}
    with ExitStack() as running:
        running.enter_context(children.supervised("bots", "services.worker.bot_child", env))
        if settings.archive_url:
            running.enter_context(children.supervised("archiver", "services.worker.archiver_child", env))
        lanes = [lane for lane in Lane if lane is not Lane.BOT]
        work_loop.run(settings, presence.WORKER, lanes, stopping, tasks)


async def _is_cluster(url: str) -> bool:
    database = Database.at(url)
    await database.topology.survey()
    await database.close()
    return bool(database.topology.is_cluster)


async def _check_redis(context: Context) -> None:
    await redis_checks.wait_for_redis(context.database)
    # Checked again here, in case Redis was down when the worker started.
    if context.database.topology.is_cluster and not context.settings.queue_url:
        print(f"croupier: {_NO_QUEUE}", file=sys.stderr, flush=True)
        os._exit(1)
