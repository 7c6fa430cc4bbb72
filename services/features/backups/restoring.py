"""Restores a backup into an empty Redis. Until that has finished, no node will start on it."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_bytes

from engine.journal.events import size_at
from engine.messages import SERVICE, Order, Refusal
from engine.operator_log import ServiceRestored
from engine.table.commands import DateTransfers, Restore
from engine.table.events import GameEnded
from events.redis.database import Database
from events.redis.keys import SHARDS, Stream
from events.store import copying
from events.store.archive import catalog, segment, writer
from events.store.archive.objects import ObjectStore
from events.store.archive.segment import Segment, SegmentId
from events.store.batches import Progress, for_each
from services.features.backups import files, identities
from services.features.backups.files import About, BackupError, File
from services.features.backups.inventory import Extent, Inventory
from services.features.journal import operator_log
from services.features.registry import FEATURES, PROJECTIONS
from services.platform import orders
from services.platform.commit import loading
from services.platform.commit.journal import JOURNAL
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.context import Context
from services.platform.rebuild import rebuild
from services.platform.settings import Settings
from services.platform.settings.redis_url import redacted


@dataclass
class Restored:
    file: File
    about: About
    streams: int = 0
    records: int = 0
    open_tables: int = 0
    voided_games: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """By stream, why it can't be served. Without `accept_loss`, any failure leaves the restore unfinished."""
    is_finished: bool = False


def chosen(folder: Path, number: int | None) -> list[File]:
    """Checks and returns the files of every backup up to this number, or up to the latest, oldest first."""
    found = files.listed(folder)
    if not found:
        raise BackupError(f"there is no finished backup in {folder}")
    if number is not None and number not in (file.number for file in found):
        raise BackupError(
            f"{folder} has backups {found[0].number} to {found[-1].number}, and no number {number}"
        )
    run = [file for file in found if number is None or file.number <= number]
    files.require_whole(run, advice="Restore an earlier one with --backup N")
    return run


async def restore(
    database: Database,
    settings: Settings,
    run: list[File],
    progress: Progress = lambda *_: None,
    *,
    accept_loss: bool = False,
) -> Restored:
    """Restores the last of these backups. What had been archived goes to the archive, if there is one."""
    await _require_empty_and_safe(database, settings)
    restored, id = Restored(run[-1], run[-1].about()), token_bytes(16)
    context = Context(settings, database, PROJECTIONS, serves_players=False, waits_for_archive=True)
    await copying.begin_restore(database, id)
    if store := ObjectStore(settings.archive_url) if settings.archive_url else None:
        await writer.attach(database, store)
    with closing(Inventory(run, with_segments=True)) as inventory:
        restored.streams, restored.records = inventory.totals()
        loaded = 0

        def count(records: int) -> None:
            nonlocal loaded
            progress(loaded := loaded + records, 2 * restored.records)

        await for_each(inventory.extents(), lambda one: _load(database, store, inventory, one, count))
        await for_each(inventory.documents(), lambda document: copying.load(database, *document))
        rebuilt = await rebuild(
            database, FEATURES, lambda done, total: progress(total + done, 2 * total), settings.archive_url
        )
        await for_each(inventory.extents(), lambda extent: _require_loaded(context, extent))
    restored.failures = rebuilt.failures
    if rebuilt.failures and not accept_loss:
        return restored
    await _begin_an_outage(Context(settings, database, PROJECTIONS, serves_players=True))
    await _replace_secrets(context, restored)
    await identities.reconcile(context, restored.file, restored.failures)
    await _tell_the_journal(context, restored)
    if await copying.restore_under_way(database) != id:
        raise BackupError("another restore into the same Redis has begun, so this one has stopped")
    await copying.finish_restore(database)
    restored.is_finished = True
    return restored


async def _require_empty_and_safe(database: Database, settings: Settings) -> None:
    target = redacted(settings.redis_url)
    if not (await copying.restore_under_way(database) or await copying.is_empty(database)):
        raise BackupError(
            f"a backup is restored only into an empty Redis or a new data folder, and {target} has data"
        )
    for shard in await database.primaries():
        policy = (await database.info(shard, "memory")).get("maxmemory_policy", "noeviction")
        if policy != "noeviction" and settings.allow_data_loss == "off":
            raise BackupError(f"{target} may evict what is restored; set its maxmemory-policy to noeviction")


async def _require_loaded(context: Context, extent: Extent) -> None:
    if (await context.reader.head(extent.stream))[0] != extent.head:
        raise BackupError(f"Redis has lost part of {extent.stream.name} during the restore; run it again")


async def _load(
    database: Database,
    store: ObjectStore | None,
    inventory: Inventory,
    extent: Extent,
    count: Callable[[int], None],
) -> None:
    archived: list[SegmentId] = []
    for id, data in inventory.segments(extent):
        found = Segment(id, data)
        if store and id.head.seq <= extent.archived:
            # If the stream was fully archived only after this segment's backup, `final` is out of date.
            if found.final != (is_final := id.head == extent.head):
                id, data = segment.encode(extent.stream, found.previous, found.commits, is_final)  # noqa: PLW2901
            await writer.put(store, id, data)
            archived.append(id)
        else:
            await copying.load_commits(database, extent.stream, found.commits)
        count(id.head.seq - found.previous.seq)
    if archived:
        await catalog.restore(database, None, archived)


async def _begin_an_outage(context: Context) -> None:
    """Writes one heartbeat to each shard, so that the silence until an API node starts is an outage.

    Otherwise the tables' waits for new commitments would run out before any player could connect.
    """
    await for_each(SHARDS, context.clock.read)


async def _tell_the_journal(context: Context, restored: Restored) -> None:
    """Logs the restore, so that the journal's followers can tell which of its entries were undone."""
    kept = size_at(await context.reader.last_seq(JOURNAL))
    await operator_log.record(context, lambda now: ServiceRestored(now, restored.about.began_at, kept))


async def _replace_secrets(context: Context, restored: Restored) -> None:
    """Has each open table and tournament replace its seed, which players may have seen since the backup."""
    order = Order(SERVICE, Restore(restored.about.began_at))

    async def tell(stream: Stream) -> None:
        if stream.name in restored.failures:
            return
        committer = context.committer(stream)
        if committer.type.is_finished((await loading.load(context.reader, committer.type, stream)).state):
            return  # most streams are finished, and returning here keeps them out of the committer's cache
        # Put the time in transfer ids, so that no new transfer reuses a lost one's id.
        with suppress(Refusal):
            await orders.submit(context, committer, stream.id, Order(SERVICE, DateTransfers()))
        try:
            committed = await orders.submit(context, committer, stream.id, order)
        except Refusal:
            return  # the stream has no secret seed left to replace
        restored.open_tables += stream.type == TABLES.name
        restored.voided_games += any(isinstance(event, GameEnded) for event in committed.events)

    streams = {stream async for stream in context.reader.streams_in_redis()}
    await for_each((one for one in streams if one.type in (TABLES.name, TOURNAMENTS.name)), tell)
