"""`croupier archive`: archives all finished play now. It needs no worker, and no free memory in Redis."""

from dataclasses import dataclass, field

from events.redis.database import Database
from events.redis.keys import SHARDS, Stream
from events.store import due
from events.store.archive import catalog, writer
from events.store.archive.errors import ArchiveUnavailable
from events.store.archive.schedule import LANE, LEASE_MS, Retention
from events.store.batches import Progress, each
from events.store.shard_clock import shard_time
from services.platform.archiving.archiver import Archiver, StreamFailed


@dataclass
class Drained:
    """The report of `croupier archive`: how many streams, records and segments it moved."""

    archive: str
    streams: int = 0
    records: int = 0
    segments: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Why each of these streams couldn't be archived."""


async def drain(
    database: Database,
    progress: Progress = lambda *_: None,
    url: str = "",
    *,
    older_than_s: float = 0,
    accept_loss: bool = False,
) -> Drained:
    """Archives all finished play now. With no `url`, it uses the archive that Redis records."""
    url = url or max([await catalog.url(database, shard) for shard in SHARDS])
    if not url:
        raise ArchiveUnavailable("this service has no archive yet; set CROUPIER_ARCHIVE_URL")
    archiver, report = Archiver(database, url), Drained(url)
    if accept_loss:
        await archiver.store.holds_anything()  # raises if the object store is unusable
        await catalog.forget_latest(database)
    await writer.attach(database, archiver.store)

    async def drain_one(stream: Stream) -> None:
        until, records = (await shard_time(database, stream.shard)).now - round(older_than_s * 1000), 0
        try:
            while True:
                held = await due.claim(database, stream.shard, LANE, stream.name, LEASE_MS)
                retention = Retention(held.ends_at - LEASE_MS - until, 0)
                moved = await archiver.archive(held, retention, spare_recent=False)
                records += moved.records
                report.records += moved.records
                report.segments += moved.segments
                if moved.next_since is None or moved.next_since > until:
                    break
        except StreamFailed as failure:
            report.failures[stream.name] = str(failure)
        report.streams += records > 0

    streams, done = {stream.name: stream async for stream in archiver.reader.streams_in_redis()}, 0
    async for _ in each(streams.values(), drain_one):
        done += 1
        progress(done, len(streams))
    return report
