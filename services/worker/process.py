"""One worker process: RQ on the main thread, and the commit path's event loop on another."""

import asyncio
import gc
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future

import structlog
import uvloop

from engine.messages import Lane
from events.database import Database
from events.due import Lease
from services.house import House
from services.settings import Settings
from services.worker import bot_child
from services.worker.attending import Attendant
from services.worker.dispatching import Dispatcher
from services.worker.queue import Jobs

QUEUE = "croupier"
BOT_QUEUE = "croupier-bots"

log = structlog.get_logger()


def run(settings: Settings) -> None:
    """Works until SIGTERM or SIGINT."""
    with bot_child.kept(settings):
        _work(settings, QUEUE, [lane for lane in Lane if lane is not Lane.BOT], "worker_started")


def run_bots(settings: Settings) -> None:
    _work(settings, BOT_QUEUE, [Lane.BOT], "bots_started")


def _work(settings: Settings, queue: str, lanes: Sequence[Lane], greeting: str) -> None:
    house = House(settings, Database.at(settings.redis_url, settings.replicas), serves_players=False)
    jobs = Jobs(settings.queue_url or settings.redis_url, queue)
    attendant = Attendant(house)
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="commits", daemon=True).start()
    for task in (house.feed.run(), Dispatcher(house, lanes, jobs.enqueue, attendant.idle).run()):
        asyncio.run_coroutine_threadsafe(task, loop).add_done_callback(_die)

    def attend(leases: list[Lease]) -> None:
        asyncio.run_coroutine_threadsafe(attendant.attend(leases), loop).result()

    sys.setswitchinterval(0.001)  # by default one thread can keep the other waiting for 5 ms at a time
    gc.freeze()
    log.info(greeting)
    jobs.work(attend)
    loop.call_soon_threadsafe(loop.stop)


def _die(task: Future[None]) -> None:
    """A worker that no longer dispatches looks alive and isn't. Better to be restarted."""
    log.error("worker_failed", exc_info=task.exception())
    os._exit(1)
