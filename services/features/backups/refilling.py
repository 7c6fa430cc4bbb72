"""Puts back the segments that a service's archive has lost, and changes nothing else."""

from contextlib import closing
from dataclasses import dataclass, field

from engine.messages import MAX_INTEGER
from events.log.record import GENESIS, Head
from events.redis.database import Database
from events.redis.keys import SHARDS, Stream
from events.store.archive import catalog, damage, segment, writer
from events.store.archive.errors import BadSegment
from events.store.archive.reader import ArchiveReader
from events.store.archive.segment import Segment, SegmentId
from events.store.batches import Progress, each
from services.features.backups.files import BackupError, File
from services.features.backups.inventory import Inventory


@dataclass
class Refilled:
    checked: int = 0
    put_back: int = 0
    lacking: list[str] = field(default_factory=list)
    """The names of bad segments whose records the backup doesn't have."""


async def refill(
    database: Database, run: list[File], progress: Progress = lambda *_: None, archive_url: str = ""
) -> Refilled:
    """Checks every segment that the catalog names. The service may be running."""
    store = await ArchiveReader(database, archive_url).store(SHARDS[0])
    if store is None:
        raise BackupError("this service has no archive")
    await store.make_folder()
    await damage.forget(database)
    report, done = Refilled(), 0

    async def check(name: str) -> None:
        previous = GENESIS
        for id in await catalog.onwards(database, Stream.named(name), 1, MAX_INTEGER):
            report.checked += 1
            try:
                Segment(id, await store.get(id.name))
            except BadSegment:
                if data := _made_again(inventory, id, previous):
                    await writer.put(store, id, data)
                    report.put_back += 1
                else:
                    report.lacking.append(id.name)
                    await damage.note(database, id)
            previous = id.head

    names = {name async for name in catalog.names(database)}
    with closing(Inventory(run, with_segments=True)) as inventory:
        async for _ in each(names, check):
            progress(done := done + 1, len(names))
    return report


def _made_again(inventory: Inventory, id: SegmentId, previous: Head) -> bytes | None:
    """Rebuilds a lost segment byte for byte from the backup, whose own segments may end at other records."""
    commits = [
        commit
        for found, data in inventory.segments(
            inventory.extent(id.stream), after=previous.seq, through=id.head.seq
        )
        for commit in Segment(found, data).commits
        if previous.seq < commit[-1].public.seq <= id.head.seq
    ]
    for is_final in (False, True) if commits else ():
        made, data = segment.encode(id.stream, previous, commits, is_final)
        if made == id:
            return data
    return None
