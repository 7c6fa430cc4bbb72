"""`croupier rebuild`: makes every derived key agree with the streams. The service may be running.

It notes what Redis holds before it reads the streams. An append writes a commit and its entries in one step,
so a noted entry that no commit accounts for is stale, and not merely new. A correction is written only if
the stream still ends at the record from which the correction was worked out.
"""

from collections.abc import Sequence
from typing import Any

from engine.messages import UnknownVersion
from events.log import chain
from events.log.export_reader import BadRecord
from events.log.record import GENESIS
from events.redis.connection import Unavailable
from events.redis.database import Damaged, Database
from events.redis.keys import SHARDS, Stream
from events.store import repair
from events.store.archive import catalog, damage
from events.store.archive import writer as archive_writer
from events.store.archive.errors import BadSegment
from events.store.archive.objects import ObjectStore
from events.store.archive.segment import SegmentId
from events.store.batches import Progress, each, for_each
from events.store.reader import StreamReader
from events.store.shard_clock import shard_time
from services.platform.commit.journal import JOURNAL
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.feature import Feature, Rebuilt, projections_of
from services.platform.journal import consuming
from services.platform.journal.consumer import Consumer
from services.platform.rebuild.restore import Restorer
from services.platform.rebuild.survey import DerivedEntries, Entries
from services.platform.settings import Settings


async def rebuild(
    database: Database,
    features: Sequence[Feature],
    progress: Progress = lambda *_: None,
    archive_url: str = "",
) -> Rebuilt:
    """Restores all derived data from the streams. `archive_url` is needed only if Redis has lost it."""
    report, noted = Rebuilt(), DerivedEntries(database, features)
    await noted.read(report)
    found, projections = noted.by_stream, projections_of(features)
    recorded_urls = [await catalog.url(database, shard) for shard in SHARDS]
    settings = Settings(archive_url=await _find_archive(database, archive_url, recorded_urls))
    context = Context(settings, database, projections, serves_players=False, waits_for_archive=True)
    reader = context.reader
    # Restore the shards' times first, so that no table's clock falls due at a wrong time.
    await _revive_clocks(database, reader, report)
    restorer = Restorer(context, projections, report)

    async def restore(name: str) -> set[str]:
        try:
            return await restorer.restore(Stream.named(name), found.pop(name, Entries()))
        except Damaged as error:
            report.failures[name] = str(error)
        except Unavailable:
            raise
        except Exception as error:  # folding a damaged record can raise anything
            report.failures[name] = str(error) if isinstance(error, UnknownVersion) else repr(error)
        return set()

    streams = await reader.streams()
    report.streams = len(streams)

    # The journal and its consumers come first, since they tell which outcomes belong in an outbox.
    named = await restore(JOURNAL.name)
    for consumer in (one for feature in features for one in feature.consumers):
        await _rebuild_consumer(context, consumer, report)

    # The list grows if a stream names another that is wholly archived, and that the catalog has lost.
    if settings.archive_url and not all(recorded_urls):  # an idle wallet may be named by no stream
        found |= {name: Entries() for name in await _archived_wallets(settings.archive_url) - found.keys()}
    known = found.keys() | {stream.name for stream in streams} | named
    names, done = sorted(known - {JOURNAL.name}), 0
    while done < len(names):
        async for peers in each(names[done:], restore):
            names += peers - known
            known |= peers
            named |= peers
            done += 1
            progress(done, len(names))
    report.absent = len(named & restorer.absent)
    for feature in features:
        if feature.rebuild:
            await feature.rebuild(context, report)
    return report


async def _rebuild_consumer(context: Context, consumer: Consumer[Any], report: Rebuilt) -> None:
    try:
        written, failure = await consuming.rebuild(context, consumer)
    except (Damaged, UnknownVersion, ValueError) as error:
        written, failure = 0, str(error)
    report.written += written
    if failure:
        report.failures[f"the {consumer.name}"] = failure


async def _find_archive(database: Database, given: str, recorded: Sequence[str]) -> str:
    """Finds the archive's URL, and records it in any shard that lost it. Workers then reschedule streams."""
    url = given or max(recorded)
    if url:
        store = ObjectStore(url)
        await archive_writer.require_same(database, store)
        if not all(recorded) and (any(recorded) or await store.holds_anything()):
            await catalog.record_url(database, url)
        await catalog.forget_sweep(database)
        await damage.forget(database)
    return url


async def _archived_wallets(url: str) -> set[str]:
    segments = map(SegmentId.named, await ObjectStore(url).names(WALLETS.name))
    return {id.stream.name for id in segments if id}


async def _revive_clocks(database: Database, reader: StreamReader, report: Rebuilt) -> None:
    """Restores each shard's time and heartbeat from the newest records.

    With no heartbeat, a worker could enforce a clock that ran out while the service was down.
    """
    times = {shard: (await shard_time(database, shard)).now for shard in SHARDS}
    newest = dict.fromkeys(SHARDS, 0)

    async def note(stream: Stream) -> None:
        at = await _last_time(reader, stream, times[stream.shard])
        newest[stream.shard] = max(newest[stream.shard], at)

    await for_each([stream async for stream in reader.streams_in_redis()], note)
    if last_active_at := max(newest.values()):
        for shard, at in newest.items():
            revived, dropped = await repair.revive(database, shard, at, last_active_at)
            report.written += revived
            report.removed += dropped


async def _last_time(reader: StreamReader, stream: Stream, now: int) -> int:
    try:
        last = await reader.record(stream, await reader.last_seq(stream))
        # A shard's time can't go back, so verify a future-dated record first.
        if last and last.public.at > now:
            before = await reader.record(stream, last.public.seq - 1)
            chain.check(last.public, before.public.head if before else GENESIS, 0)
    except (BadRecord, BadSegment, TypeError, ValueError, LookupError, RecursionError):
        return 0  # the damage is reported when this stream is restored
    return last.public.at if last else 0
