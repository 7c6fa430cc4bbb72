"""A worker's two loops: RQ on the main thread, and the commit path's event loop on another."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from typing import Any

import structlog
import uvloop

from engine.messages import Lane
from events.store.due import Lease
from services.features.registry import PROJECTIONS
from services.platform.commit import usage
from services.platform.context import Context
from services.platform.processes import gc
from services.platform.settings import Settings
from services.platform.settings.redis_checks import durable_database
from services.platform.telemetry import growth, presence
from services.platform.work.dispatcher import Dispatcher
from services.platform.work.due_work import DueWork
from services.platform.work.queue import BOT_QUEUE, Jobs

Task = Callable[[Context], Coroutine[Any, Any, None]]
"""Something to run in the background. If it raises, the process exits."""

log = structlog.get_logger()


def run(
    settings: Settings,
    queue: str,
    lanes: Sequence[Lane],
    started_event: str,
    stopping: threading.Event,
    tasks: Sequence[Task] = (),
) -> None:
    """Dispatches and runs the due work of these lanes, until `stopping` is set."""
    context = Context(settings, durable_database(settings), PROJECTIONS, serves_players=False)
    jobs = Jobs(settings.queue_url or settings.redis_url, queue, stopping)
    due_work = DueWork(context)
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="commits", daemon=True).start()
    dispatcher = Dispatcher(context, lanes, jobs.enqueue, due_work.idle)

    async def status() -> presence.Status:
        return presence.Status(queue_works=await jobs.takes_jobs())

    role = presence.BOTS if queue == BOT_QUEUE else presence.WORKER
    announcing = presence.keep_announcing(context.database, role, status)
    reporting = growth.keep_reporting(context.database, usage.written)
    collecting = gc.collect_on_a_timer(context.cached_count)
    for task in (context.feed.run(), dispatcher.run(), announcing, reporting, collecting):
        asyncio.run_coroutine_threadsafe(task, loop).add_done_callback(_die)
    for extra in tasks:
        asyncio.run_coroutine_threadsafe(extra(context), loop).add_done_callback(_die_if_failed)

    def handle(leases: list[Lease]) -> None:
        asyncio.run_coroutine_threadsafe(due_work.run(leases), loop).result()

    sys.setswitchinterval(0.001)  # by default one thread can keep the other waiting for 5 ms at a time
    log.info(started_event)
    jobs.work(handle)
    loop.call_soon_threadsafe(loop.stop)


def _die_if_failed(task: Future[None]) -> None:
    if task.exception():
        _die(task)


def _die(task: Future[None]) -> None:
    """Exits, to be restarted. A worker that no longer dispatches would look alive."""
    log.error("worker_failed", exc_info=task.exception())
    os._exit(1)
