"""The RQ side: jobs that carry leases, and the worker that runs them."""

import asyncio
import signal
import threading
from collections.abc import Callable
from contextvars import ContextVar
from types import FrameType

import msgspec
import structlog
from redis import Redis, RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer

from events.due import LEASE_MS, Lease
from events.link import TIMEOUT_S

_JOB_TIMEOUT_S = 60
_RETRY_S = 0.2
_BUSY_S = 0.005

_attend: ContextVar[Callable[[list[Lease]], None]] = ContextVar("attend")

log = structlog.get_logger()


def attend(leases: list[list[str | int]]) -> None:
    """The job. It names streams and nothing else, so no secret ever passes through the queue."""
    _attend.get()(msgspec.convert(leases, list[Lease]))


class Jobs:
    def __init__(self, url: str, name: str) -> None:
        self._url = url
        self._queue = Queue(name, Redis.from_url(url, socket_timeout=TIMEOUT_S), serializer=JSONSerializer)
        self._stopping = threading.Event()

    async def enqueue(self, leases: list[Lease]) -> None:
        """Returns once the workers have room for more, or the leases have run out and will come up again."""
        try:
            waiting = await asyncio.to_thread(self._enqueue, leases)
            for _ in range(int(LEASE_MS / 1000 / _BUSY_S)):
                if waiting <= 1:
                    return
                await asyncio.sleep(_BUSY_S)
                waiting = await asyncio.to_thread(len, self._queue)
        except RedisError as error:
            log.warning("queue_unavailable", error=str(error))

    def _enqueue(self, leases: list[Lease]) -> int:
        self._queue.enqueue_call(
            attend,
            args=(msgspec.to_builtins(leases),),
            description=f"attend to {len(leases)} due streams",
            timeout=_JOB_TIMEOUT_S,
            ttl=_JOB_TIMEOUT_S,
            result_ttl=0,
            failure_ttl=_JOB_TIMEOUT_S,
        )
        return len(self._queue)

    def work(self, handle: Callable[[list[Lease]], None]) -> None:
        """Runs jobs until SIGTERM or SIGINT. Call it on the main thread, as RQ times jobs by signal."""
        _attend.set(handle)
        while not self._stopping.is_set():
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: self._stopping.set())
            try:
                _Worker(self._queue.name, self._url, self._stopping).work(logging_level="WARNING")
            except StopRequested:
                return
            except RedisError as error:
                log.debug("queue_unavailable", error=str(error))
            self._stopping.wait(_RETRY_S)  # RQ gives up on most errors from Redis; we begin again


class _Worker(SimpleWorker):
    max_connection_wait_time = _RETRY_S

    def __init__(self, queue: str, url: str, stopping: threading.Event) -> None:
        super().__init__([queue], connection=Redis.from_url(url), serializer=JSONSerializer, worker_ttl=30)
        self._stopping = stopping

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        self._stopping.set()
        super().request_stop(signum, frame)  # type: ignore[no-untyped-call]
