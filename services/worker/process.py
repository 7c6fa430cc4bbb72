"""One worker process: RQ on the main thread, and the commit path's event loop on another."""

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
from events.database import Database
from events.due import Lease
from services import inspection, memory
from services.house import House
from services.settings import Settings, StartupError
from services.worker import bot_child, exporting
from services.worker.attending import Attendant
from services.worker.dispatching import Dispatcher
from services.worker.queue import Jobs, set_on_signal

QUEUE = "croupier"
BOT_QUEUE = "croupier-bots"

_NO_QUEUE = (
    "this Redis is a Cluster, which can't hold the job queue; set CROUPIER_QUEUE_URL to a single Redis"
)

Duty = Callable[[House], Coroutine[Any, Any, None]]

log = structlog.get_logger()


def run(settings: Settings, metrics_at: tuple[str, int] | None = None) -> None:
    """Works until SIGTERM or SIGINT, and then finishes its job."""
    stopping = set_on_signal(threading.Event())  # first, so that a stop during start-up is a clean one
    if not settings.queue_url and asyncio.run(_is_cluster(settings.redis_url)):
        raise StartupError(_NO_QUEUE)
    if metrics_at:
        exporting.listen(*metrics_at)
    duties = [_inspect, exporting.keep_surveying] if metrics_at else [_inspect]
    with bot_child.kept(settings):
        lanes = [lane for lane in Lane if lane is not Lane.BOT]
        _work(settings, QUEUE, lanes, "worker_started", stopping, duties)


def run_bots(settings: Settings) -> None:
    _work(settings, BOT_QUEUE, [Lane.BOT], "bots_started", threading.Event())


async def _is_cluster(url: str) -> bool:
    database = Database.at(url)
    await database.topology.survey()
    await database.close()
    return bool(database.topology.is_cluster)


async def _inspect(house: House) -> None:
    await inspection.warn_of_risks(house.database)
    if house.database.topology.is_cluster and not house.settings.queue_url:  # it was down when we began
        print(f"croupier: {_NO_QUEUE}", file=sys.stderr, flush=True)
        os._exit(1)


def _work(
    settings: Settings,
    queue: str,
    lanes: Sequence[Lane],
    greeting: str,
    stopping: threading.Event,
    duties: Sequence[Duty] = (),
) -> None:
    house = House(settings, Database.at(settings.redis_url, settings.replicas), serves_players=False)
    jobs = Jobs(settings.queue_url or settings.redis_url, queue, stopping)
    attendant = Attendant(house)
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="commits", daemon=True).start()
    dispatcher = Dispatcher(house, lanes, jobs.enqueue, attendant.idle)
    for task in (house.feed.run(), dispatcher.run(), memory.collect_in_good_time()):
        asyncio.run_coroutine_threadsafe(task, loop).add_done_callback(_die)
    for duty in duties:
        asyncio.run_coroutine_threadsafe(duty(house), loop).add_done_callback(_die_if_failed)

    def attend(leases: list[Lease]) -> None:
        asyncio.run_coroutine_threadsafe(attendant.attend(leases), loop).result()

    sys.setswitchinterval(0.001)  # by default one thread can keep the other waiting for 5 ms at a time
    log.info(greeting)
    jobs.work(attend)
    loop.call_soon_threadsafe(loop.stop)


def _die_if_failed(task: Future[None]) -> None:
    if task.exception():
        _die(task)


def _die(task: Future[None]) -> None:
    """A worker that no longer dispatches looks alive and isn't. Better to be restarted."""
    log.error("worker_failed", exc_info=task.exception())
    os._exit(1)
