"""Archives the streams that a dispatcher leases. It uses no job queue, which a full Redis would refuse."""

import asyncio
from contextlib import nullcontext, suppress
from functools import partial

import structlog

from events.redis.connection import Unavailable
from events.redis.keys import Shard, Stream
from events.store import due
from events.store.archive import catalog, writer
from events.store.archive.errors import ArchiveUnavailable
from events.store.archive.schedule import LANE, LEASE_MS, Retention
from events.store.batches import for_each
from events.store.due import Lease, Terms
from events.store.omissions import Omissions, from_first
from services.platform.archiving.archiver import Archiver, StreamFailed
from services.platform.context import Context
from services.platform.work.dispatcher import SOON_S, Runner

_RETRY_S = 2.0
_LONGEST_POLL_S = 10.0  # each poll also sees how full Redis is
_FASTEST_BYTES_PER_S = 20_000_000  # about twice what one Redis server can take in moves
_MOST_PER_SHARD = 2

log = structlog.get_logger()


class ArchiveRunner(Runner):
    poll_every_s = SOON_S

    def __init__(self, context: Context) -> None:
        self._context = context
        self._database = context.database
        self._archiver = Archiver(context.database, context.settings.archive_url)
        self._retention: dict[Shard, Retention] = {}
        self._is_attached = False
        log.info("archiver_started", archive=self._archiver.store.url)

    async def ready(self) -> dict[Shard, Terms]:
        omissions = Omissions(self._database)
        try:
            with omissions if self._is_attached else nullcontext():  # attaching needs every shard
                await self._attach()
            memory = await omissions.from_each(self._context.memory.read)
        except Unavailable as error:
            await self._back_off(error)
            return {}
        after_s = self._context.settings.archive_after_s
        self._retention = {shard: Retention.of(after_s, one.fullness) for shard, one in memory.items()}
        # What an append schedules now can't be ripe sooner than this, nor can Redis become half full.
        waits_s = [one.most_ms / 1000 for one in self._retention.values()]
        waits_s += [(one.limit_bytes / 2 - one.used_bytes) / _FASTEST_BYTES_PER_S for one in memory.values()]
        self.poll_every_s = max(SOON_S, min(_LONGEST_POLL_S, *waits_s))
        return {
            shard: Terms((LANE,), _MOST_PER_SHARD, LEASE_MS, one.most_ms)
            for shard, one in self._retention.items()
        }

    async def take(self, leases: list[Lease]) -> None:
        try:
            up = await Omissions(self._database).from_each(partial(catalog.url, self._database))
            await writer.require_same(self._database, self._archiver.store, list(up))
            for outcome in await asyncio.gather(*map(self._archive, leases), return_exceptions=True):
                if outcome:
                    raise outcome
        except Unavailable as error:
            with suppress(Unavailable):  # the streams stay due, and are tried again
                await for_each(leases, lambda held: due.release(self._database, held, held.due_at))
            await self._back_off(error)

    async def _attach(self) -> None:
        """Records where the archive is, and schedules the streams that were written while there was none."""
        is_swept = await catalog.is_swept(self._database)
        if not (self._is_attached and is_swept):
            await writer.attach(self._database, self._archiver.store)
            self._is_attached = True
        if not is_swept:
            streams = [stream async for stream in self._archiver.reader.streams_in_redis()]
            await for_each(streams, lambda stream: due.add(self._database, stream.shard, LANE, stream.name))
            await catalog.mark_swept(self._database)

    async def _archive(self, held: Lease) -> None:
        stream, retention = Stream.named(held.name), self._retention[held.shard]
        try:
            moved = await self._archiver.archive(held, retention)
        except StreamFailed as failure:
            log.error("archive_failed", error=str(failure), **{stream.type: stream.id})
        else:
            log.debug("archived", records=moved.records, segments=moved.segments, **{stream.type: stream.id})

    async def _back_off(self, error: Unavailable) -> None:
        is_the_stores = isinstance(error, ArchiveUnavailable)
        log.warning("archive_unavailable" if is_the_stores else "redis_unavailable", error=str(error))
        if is_the_stores:
            with suppress(Unavailable):
                await from_first(self._database, partial(catalog.count_failure, self._database))
        await asyncio.sleep(_RETRY_S)
