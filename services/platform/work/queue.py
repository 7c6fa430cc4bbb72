"""The RQ side: jobs that carry leases, and the worker that runs them."""

import asyncio
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from time import monotonic
from types import FrameType

import msgspec
from redis import Redis, RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.serializers import JSONSerializer

from events.redis.connection import TIMEOUT_S
from events.redis.reporting import Reporter
from events.store.due import Lease

JOB_TIMEOUT_S = 60
_RETRY_S = 0.2
# Without a time-out, a hung queue would stop its workers reporting that they are alive.
_PROBE_TIMEOUT_S = 2.0
_HEARTBEAT_EVERY_S = 5.0

_handle: ContextVar[Callable[[list[Lease]], None]] = ContextVar("handle")


def run_job(leases: list[list[object]]) -> None:
    """The job. It holds only names and times, so no secret ever passes through the queue."""
    _handle.get()(msgspec.convert(leases, list[Lease]))


def set_on_signal(stopping: threading.Event) -> threading.Event:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


class Jobs:
    """One process's own RQ queue. So a table's jobs run in the process that has its state cached."""

    def __init__(self, url: str, name: str, stopping: threading.Event) -> None:
        self._url = url
        self._queue = Queue(name, Redis.from_url(url, socket_timeout=TIMEOUT_S), serializer=JSONSerializer)
        self._stopping = stopping
        self._reporter = Reporter()

    async def enqueue(self, leases: list[Lease]) -> None:
        """Queues one job. If that fails it is dropped: its leases run out, and fall due again."""
        try:
            await asyncio.to_thread(self._enqueue, leases)
        except RedisError as error:
            self._reporter.warn("queue_unavailable", error=str(error))

    async def takes_jobs(self) -> bool:
        """Whether the queue's Redis accepts writes. It tries one that changes nothing."""
        try:
            async with asyncio.timeout(_PROBE_TIMEOUT_S):
                await asyncio.to_thread(self._queue.connection.set, f"{self._queue.key}:probe", "", xx=True)
        except (RedisError, TimeoutError) as error:
            self._reporter.warn("queue_unavailable", error=str(error) or "it didn't answer in time")
            return False
        return True

    def _enqueue(self, leases: list[Lease]) -> None:
        pipeline = self._queue.connection.pipeline()
        self._queue.enqueue_call(
            run_job,
            args=(msgspec.to_builtins(leases),),
            description=f"{len(leases)} leases",
            timeout=JOB_TIMEOUT_S,
            ttl=JOB_TIMEOUT_S,
            result_ttl=0,
            failure_ttl=JOB_TIMEOUT_S,
            pipeline=pipeline,
        )
        # RQ would keep a dead process's queue, and its name in the list of queues, for good.
        pipeline.expire(self._queue.key, JOB_TIMEOUT_S)
        pipeline.srem(Queue.redis_queues_keys, self._queue.key)
        pipeline.execute()

    def work(self, handle: Callable[[list[Lease]], None]) -> None:
        """Runs jobs until SIGTERM or SIGINT. Call it on the main thread, since RQ handles signals."""
        _handle.set(handle)
        with suppress(StopRequested):  # RQ's signal handler raises it, even after its worker has exited
            while not self._stopping.is_set():
                set_on_signal(self._stopping)  # each RQ worker replaces our signal handlers
                try:
                    _Worker(self._queue.name, self._url, self._stopping).work(logging_level="WARNING")
                except RedisError as error:
                    self._reporter.warn("queue_unavailable", error=str(error))
                self._stopping.wait(_RETRY_S)  # RQ's worker exits on most Redis errors, so start a new one


class _Worker(SimpleWorker):
    """RQ's worker, without the records that it keeps in order to recover a lost job.

    Leases recover lost jobs here. Those records are most of a job's 57 commands, and each waits for a disk.
    """

    max_connection_wait_time = _RETRY_S

    def __init__(self, queue: str, url: str, stopping: threading.Event) -> None:
        super().__init__([queue], connection=Redis.from_url(url), serializer=JSONSerializer, worker_ttl=30)
        self._stopping = stopping
        self._heartbeat_due_s = 0.0

    def execute_job(self, job: Job, queue: Queue) -> None:
        try:
            job.perform()
        finally:
            pipeline = self.connection.pipeline(transaction=False)
            pipeline.lrem(queue.intermediate_queue_key, 1, job.id)
            pipeline.delete(job.key)
            pipeline.execute()

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """RQ calls this three times for each job. One write every few seconds is enough."""
        if monotonic() >= self._heartbeat_due_s:
            self._heartbeat_due_s = monotonic() + _HEARTBEAT_EVERY_S
            super().heartbeat(timeout, pipeline)

    def check_for_suspension(self, burst: bool) -> None:
        """Stops if asked to. This catches a signal that came before RQ took signals over."""
        if self._stopping.is_set():
            raise StopRequested

    def subscribe(self) -> None:
        """No-op. Stopping RQ's thread for remote commands can take a minute, by a race in RQ."""

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        self._stopping.set()
        super().request_stop(signum, frame)  # type: ignore[no-untyped-call]
