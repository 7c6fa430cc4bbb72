"""Does the work for a batch of leases, by the handlers that features declare."""

import asyncio
from collections.abc import Iterable, Sequence

import structlog

from engine.messages import Lane, UnknownVersion
from events.log.record import GENESIS
from events.redis.connection import Unavailable
from events.redis.database import Damaged
from events.redis.keys import Stream
from events.store import due
from events.store.archive.errors import ArchiveUnavailable
from events.store.due import Lease
from events.store.writer import Derived
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.work.kinds import StreamWork, Work

_FIRST_BACKOFF_MS = 1000
_LONGEST_BACKOFF_MS = 60_000

log = structlog.get_logger()


class DueWork:
    """Runs each lease's handler. If one fails, only that entry waits before it is tried again."""

    def __init__(self, context: Context, work: Iterable[Work]) -> None:
        self._context = context
        self._work: dict[tuple[str, str], Work] = {}
        for one in work:
            earlier = self._work.get(key := (one.kind, one.lane))
            if isinstance(earlier, StreamWork) and isinstance(one, StreamWork):
                self._work[key] = earlier.followed_by(one)
            elif self._work.setdefault(key, one) is not one:
                raise ValueError(f"two features declare work for a {one.kind} in the lane {one.lane}")
        self._backoffs_ms: dict[tuple[str, str], int] = {}

    async def run(self, leases: Sequence[Lease]) -> None:
        # A clock is enforced only up to the latest heartbeat that this process has read.
        if shards := {lease.shard for lease in leases if lease.lane == Lane.CLOCK}:
            await self._context.clock.read_each(shards)
        await asyncio.gather(*map(self._run_one, leases), return_exceptions=True)

    async def _run_one(self, lease: Lease) -> None:
        (kind, _, id), entry = lease.name.partition(":"), (lease.lane, lease.name)
        structlog.contextvars.bind_contextvars(**{kind: id, "lane": lease.lane})
        try:
            await self._handle(lease, kind, id)
        except Exception as error:
            if isinstance(error, Unavailable) and not isinstance(error, Damaged | ArchiveUnavailable):
                log.warning("redis_unavailable", error=str(error))  # the lease runs out, and we try again
                return
            backoff_ms = self._backoffs_ms.get(entry, _FIRST_BACKOFF_MS)
            self._backoffs_ms[entry] = min(backoff_ms * 2, _LONGEST_BACKOFF_MS)
            if isinstance(error, ArchiveUnavailable):
                log.warning("archive_unavailable", error=str(error), backoff_ms=backoff_ms)
            else:
                log.exception("stream_failed", backoff_ms=backoff_ms)
            await due.postpone(self._context.database, lease, backoff_ms)
        else:
            self._backoffs_ms.pop(entry, None)

    async def _handle(self, lease: Lease, kind: str, id: str) -> None:
        work = self._work.get((kind, lease.lane))
        try:
            if work is None:
                raise UnknownVersion(f"this work on a {kind} is unknown to this version of Croupier")
            await work.run(self._context, lease, id)
        except (NotFound, UnknownVersion):
            # This removes the entry only if its stream is gone. Otherwise the work is still owed.
            gone = Stream.named(lease.name), GENESIS, Derived({lease.lane: None})
            if (work and not isinstance(work, StreamWork)) or not await self._context.writer.rederive(*gone):
                raise
