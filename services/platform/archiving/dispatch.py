"""Works through the archive's lane of due work, for ever."""

import asyncio
from contextlib import nullcontext, suppress
from functools import partial
from itertools import chain

import structlog

from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Shard
from events.redis.memory import MemoryGauge
from events.store.archive import catalog, schedule, writer
from events.store.archive.errors import ArchiveUnavailable
from events.store.archive.schedule import Lease, Retention
from events.store.batches import each
from events.store.omissions import Omissions, from_first
from services.platform.archiving.archiver import Archiver, StreamFailed
from services.platform.settings import Settings

_LOOK_EVERY_S = 0.25
_RETRY_S = 2.0
_MOST_PER_SHARD = 2

log = structlog.get_logger()


class Dispatcher:
    """Leases the streams that have waited long enough, and archives them."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._after_s = settings.archive_after_s
        self._archiver = Archiver(database, settings.archive_url)
        self._memory = MemoryGauge(database)
        self._is_attached = False

    async def run(self) -> None:
        log.info("archiver_started", archive=self._archiver.store.url)
        while True:
            try:
                if not await self.work():
                    await asyncio.sleep(_LOOK_EVERY_S)
            except Unavailable as error:
                is_store = isinstance(error, ArchiveUnavailable)
                log.warning("archive_unavailable" if is_store else "redis_unavailable", error=str(error))
                await asyncio.sleep(_RETRY_S)

    async def work(self) -> bool:
        """Archives some streams. True if more may be waiting."""
        try:
            omissions = Omissions(self._database)
            with omissions if self._is_attached else nullcontext():  # attaching needs every shard
                await self._prepare()
            by_shard = await omissions.from_each(self._lease)
            if any(by_shard.values()):
                await self._archive_all(by_shard)
        except ArchiveUnavailable:
            with suppress(Unavailable):
                await from_first(self._database, partial(catalog.count_failure, self._database))
            raise
        return any(len(leases) == _MOST_PER_SHARD for leases in by_shard.values())

    async def _prepare(self) -> None:
        """Records where the archive is, and schedules the streams that were written while there was none."""
        is_swept = await catalog.is_swept(self._database)
        if not (self._is_attached and is_swept):
            await writer.attach(self._database, self._archiver.store)
            self._is_attached = True
        if not is_swept:
            streams = [stream async for stream in self._archiver.reader.streams_in_redis()]
            async for _ in each(streams, lambda stream: schedule.add(self._database, stream)):
                pass
            await catalog.mark_swept(self._database)

    async def _lease(self, shard: Shard) -> list[tuple[Lease, int]]:
        """Each lease, with the time by which play must have finished."""
        retention = Retention.of(self._after_s, (await self._memory.read(shard)).fullness)
        leases = await schedule.lease(self._database, shard, retention.most_ms, _MOST_PER_SHARD)
        return [(held, held.taken_at - retention.least_ms) for held in leases]

    async def _archive_all(self, by_shard: dict[Shard, list[tuple[Lease, int]]]) -> None:
        work = list(chain.from_iterable(by_shard.values()))
        try:
            await writer.require_same(self._database, self._archiver.store, list(by_shard))
        except ArchiveUnavailable:
            await asyncio.gather(*(schedule.release(self._database, held, held.since) for held, _ in work))
            raise
        for outcome in await asyncio.gather(*(self._archive(*one) for one in work), return_exceptions=True):
            if outcome:
                raise outcome

    async def _archive(self, held: Lease, until: int) -> None:
        named = {held.stream.type: held.stream.id}
        try:
            moved = await self._archiver.archive(held, until)
        except StreamFailed as failure:
            log.error("archive_failed", error=str(failure), **named)
        else:
            log.debug("archived", records=moved.records, segments=moved.segments, **named)
