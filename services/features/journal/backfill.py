"""Gives a new journal every outcome that came before it, such as an earlier release's games, in order."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, contextmanager

import structlog

from engine.journal.entries import Entry
from events.redis.connection import Unavailable
from events.redis.database import Damaged
from events.redis.keys import SHARDS, Stream
from events.store.batches import batched, for_each
from events.store.reader import Lost, StreamReader
from services.features.journal import intake, outcomes
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL
from services.platform.context import Context
from services.platform.journal import consuming, positions, reading

_ENTRIES_AT_ONCE = 2048
_RETRY_S = 0.1
_REPLACED_INDEX = "rated"  # of earlier releases, which ordered games for the ratings

log = structlog.get_logger()


async def is_needed(context: Context) -> bool:
    return not await reading.is_backfilled(context)


async def run(context: Context) -> None:
    """Reads every stream, archived or not."""
    origin, reader = (await reading.latest(context)).state.origin, context.patient_reader
    await reader.archive.require_same()
    while await consuming.catch_up(context, positions.CONSUMER):
        pass
    if await positions.is_whole(context):
        await _enter_all(context)
    else:
        log.error("backfill_skipped", error="the journal has lost entries, which would enter twice")
    await for_each(SHARDS, lambda shard: context.database.call(shard, "UNLINK", shard.index(_REPLACED_INDEX)))
    await reading.backfilled(context.database).update(lambda _: origin)


async def _enter_all(context: Context) -> None:
    """Sorts the outcomes in a temporary file, to spare memory."""
    reader = context.patient_reader
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE outcomes (member TEXT PRIMARY KEY) WITHOUT ROWID")

        async def gather(stream: Stream) -> None:
            async for entry in _outcomes_of(reader, stream):
                scratch.execute("INSERT INTO outcomes VALUES (?)", [outbox.member_for(entry)])

        await for_each((one for one in await reader.streams() if one != JOURNAL), gather)
        for rows in batched(scratch.execute("SELECT member FROM outcomes ORDER BY member"), _ENTRIES_AT_ONCE):
            while not await intake.enter(context, [outbox.entry_in(member) for [member] in rows]):  # noqa: ASYNC110
                await asyncio.sleep(_RETRY_S)


async def _outcomes_of(reader: StreamReader, stream: Stream) -> AsyncIterator[Entry]:
    """Leaves out what can't be read. Once that is mended, `rebuild` puts those outcomes in the outbox."""
    with _skipping_damage(stream):
        async for stored in reader.surviving(stream, 1, await reader.last_seq(stream)):
            if isinstance(stored, Lost):
                log.error("backfill_skipped", error=stored.reason, **{stream.type: stream.id})
            elif stored.public.type in outcomes.RECORD_TYPES:
                with _skipping_damage(stream):
                    if entry := await outcomes.at(reader, stream, stored.public.seq):
                        yield entry


@contextmanager
def _skipping_damage(stream: Stream) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged record, or a game that isn't installed, can fail in any way
        if isinstance(error, Unavailable) and not isinstance(error, Damaged):
            raise
        log.error("backfill_skipped", error=repr(error), **{stream.type: stream.id})
