"""A worker's two loops: RQ on the main thread, and the commit path's event loop on another."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future, wait
from typing import Any

import structlog
import uvloop

from engine.messages import Lane
from events.store.due import Lease
from services.features.registry import PROJECTIONS, WORK
from services.platform.context import Context
from services.platform.processes import gc
from services.platform.settings import Settings
from services.platform.settings.redis_checks import durable_database
from services.platform.telemetry import growth, presence
from services.platform.work import roster
from services.platform.work.dispatcher import Dispatcher
from services.platform.work.due_work import DueWork
from services.platform.work.queue import JOB_TIMEOUT_S, Jobs
from services.platform.work.roster import Assignment, Roster
from services.platform.work.runners import QueueRunner

_LEAVE_WITHIN_S = 0.5

log = structlog.get_logger()


def run(
    settings: Settings,
    role: str,
    lanes: Sequence[Lane],
    stopping: threading.Event,
    more_tasks: Callable[[Context, Assignment], list[Coroutine[Any, Any, None]]] = lambda *_: [],
) -> None:
    """Leases and runs the due work of these lanes, until `stopping` is set."""
    context = Context(settings, durable_database(settings), PROJECTIONS, serves_players=False)
    name, assignment = presence.name_of(os.getpid()), Assignment()
    jobs = Jobs(settings.queue_url or settings.redis_url, f"croupier:{name}", stopping)
    runner = QueueRunner(DueWork(context, WORK), lanes, jobs.enqueue)
    place = Roster(context, name, assignment) if role == presence.WORKER else None
    if not place:
        roster.follow_parent(context, presence.name_of(os.getppid()), assignment)
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="commits", daemon=True).start()

    async def status() -> dict[str, bool]:
        return {"queue_works": await jobs.takes_jobs()}

    def handle(leases: list[Lease]) -> None:
        asyncio.run_coroutine_threadsafe(runner.run_job(leases), loop).result(JOB_TIMEOUT_S)

    for task in (
        context.pubsub.run(),
        Dispatcher(context, runner, assignment).run(),
        *([place.run(runner.keeps_up)] if place else []),
        presence.keep_announcing(context.database, role, status),
        growth.keep_reporting(context.database),
        gc.collect_on_a_timer(context.cached_count),
        *more_tasks(context, assignment),
    ):
        asyncio.run_coroutine_threadsafe(task, loop).add_done_callback(_exit_if_failed)
    sys.setswitchinterval(0.001)  # by default one thread can keep the other waiting for 5 ms at a time
    log.info(f"{role}_started")
    jobs.work(handle)
    if place:
        wait([asyncio.run_coroutine_threadsafe(place.leave(), loop)], _LEAVE_WITHIN_S)
    loop.call_soon_threadsafe(loop.stop)


def _exit_if_failed(task: Future[None]) -> None:
    """A worker without one of its tasks would still look alive, so it exits and is restarted."""
    if task.cancelled() or task.exception():
        log.error("worker_failed", exc_info=not task.cancelled() and task.exception())
        os._exit(1)
