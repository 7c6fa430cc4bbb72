"""Runs a consumer, in batches or again from the journal's start. Several processes may do so at once."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from functools import partial
from secrets import token_bytes
from typing import Any

import structlog
from msgspec import json

from engine.journal.entries import Entry
from engine.journal.events import size_at
from events.log.record import Head
from events.store.batches import batched
from events.store.pacing import Mutex
from events.store.reader import StreamReader
from services.platform.commit.journal import JOURNAL
from services.platform.context import Context
from services.platform.journal import reading
from services.platform.journal.consumer import Consumer, Pass, Progress, Value
from services.platform.journal.reading import LostEntries, Step
from services.platform.journal.store import ConsumerStore, Row
from services.platform.work.kinds import Routine

EVERY_MS = 500
BATCH_RECORDS = 1024

_RECORDS_PER_STEP = 64  # between two of these steps, a worker's clocks get their chance
_ROWS_PER_WRITE = 500

log = structlog.get_logger()


def routine(consumer: Consumer[Any]) -> Routine:
    return Routine(
        consumer.name, consumer.shard, EVERY_MS, partial(catch_up, consumer=consumer), [JOURNAL.key]
    )


async def catch_up(context: Context, consumer: Consumer[Any]) -> bool:
    """Brings a consumer up to the journal's present end. Returns True if it may not have got there."""
    async with context.shared(_mutexes)[consumer.name]:  # or two tasks would do the same work, one in vain
        return await _catch_up(context, consumer)


def _mutexes(_: Context) -> defaultdict[str, Mutex]:
    return defaultdict(Mutex)


async def _catch_up(context: Context, consumer: Consumer[Any]) -> bool:
    store, reader = ConsumerStore(context.database, consumer), context.patient_reader
    stored, _ = await store.read()
    head, _ = await reader.head(JOURNAL)
    progress = store.progress_in(stored)
    while head.seq and not (progress and progress.head == head):
        if not (work := progress and await _next_batch(store, consumer, reader, progress, head)):
            await _start_again(context, consumer)
            return True
        expected, stored = stored, json.encode(progress := work.progress)
        if not await store.write(
            expected, stored, {one: store.row(work.values[one]) for one in work.changed}
        ):
            return True  # another process came first
        _report(work)
    return False


async def steps_after(reader: StreamReader, reached: Head, head: Head, most: int) -> list[Step] | None:
    """Up to `most` records after `reached`. None if the journal, which ends at `head`, no longer holds it."""
    if reached.seq >= head.seq:
        return [] if reached == head else None
    first, *rest = [
        step async for step in reading.steps(reader, reached.seq, min(head.seq, reached.seq + most))
    ]
    if isinstance(first.found, LostEntries) and first.head.seq > reached.seq:
        return [step async for step in reading.steps(reader, reached.seq + 1, first.head.seq)]
    is_another = first.head.hash and reached.hash and first.head != reached
    return None if is_another else rest


async def replay(
    reader: StreamReader, work: Pass[Value], head: Head
) -> AsyncIterator[tuple[Step, Mapping[str, Value]]]:
    """Takes a new pass through the journal up to `head`. Yields each step with the fields that it changed."""
    if retroactive := work.consumer.retroactive:
        is_whole = True
        async for step in _all_steps(reader, head):
            is_whole &= not isinstance(step.found, LostEntries)
            if isinstance(step.found, retroactive):
                yield step, work.take(step)
        for entry in [] if is_whole else await reading.operators_entries(reader):
            if isinstance(entry, retroactive):  # a second copy, so that a lost segment undoes no correction
                work.take(Step(head, entry))
    async for step in _all_steps(reader, head):
        if not isinstance(step.found, retroactive):
            yield step, work.take(step)
    work.reach(head)


async def _all_steps(reader: StreamReader, head: Head) -> AsyncIterator[Step]:
    async for step in reading.steps(reader, 1, head.seq):
        yield step
        if step.head.seq % _RECORDS_PER_STEP == 0:
            await asyncio.sleep(0)


async def rebuild(context: Context, consumer: Consumer[Any]) -> tuple[int, str]:
    """Replays the journal and corrects what is stored. Returns how many rows it wrote, and any failure."""
    store = ConsumerStore(context.database, consumer)
    if not size_at(await context.reader.last_seq(JOURNAL)) and not await reading.is_backfilled(context):
        return 0, ""  # an earlier release's data, which is better than nothing until the backfill
    work = await _replayed(context, consumer)
    was, now = store.progress_in((await store.read())[0]), work.progress
    failure = (
        f"{now.set_aside:,} entries can't be used: {now.latest_set_aside[-1].reason}" if now.set_aside else ""
    )
    if was and was.set_aside < now.set_aside:
        return 0, failure  # what is stored was made before those entries were lost, so it is the better
    for stops_workers in False, True, True:
        if (written := await _overwrite(store, work, stops_workers)) is not None:
            return written, failure
    return 0, "another process kept changing it"


async def _next_batch(
    store: ConsumerStore[Value],
    consumer: Consumer[Value],
    reader: StreamReader,
    progress: Progress,
    head: Head,
) -> Pass[Value] | None:
    """Applies the next entries in memory. Returns None if the consumer needs a replay instead."""
    steps = await steps_after(reader, progress.head, head, BATCH_RECORDS)
    if not steps or any(isinstance(step.found, consumer.retroactive) for step in steps):
        return None
    entries = [step.found for step in steps if isinstance(step.found, Entry)]
    try:
        _, values = await store.read({field for entry in entries for field in consumer.reads(entry)})
    except ValueError:  # a stored value is damaged
        return None
    work = Pass(consumer, progress, values)
    for some in batched(steps, _RECORDS_PER_STEP):
        for step in some:
            work.take(step)
        await asyncio.sleep(0)
    if work.newly_set_aside:
        await reader.archive.require_same()  # an archive that isn't mounted has lost nothing
    work.reach(head if steps[-1].head.seq == head.seq else steps[-1].head)
    return work


async def _start_again(context: Context, consumer: Consumer[Any]) -> None:
    if consumer.waits_for_backfill and not await reading.is_backfilled(context):
        return  # so that what an earlier release stored isn't replaced by a part of the history
    work = await _replayed(context, consumer)
    written = await _overwrite(ConsumerStore(context.database, consumer), work)
    log.info("journal_replayed", consumer=consumer.name, written=written)
    _report(work)


async def _replayed(context: Context, consumer: Consumer[Value]) -> Pass[Value]:
    reader, work = context.patient_reader, Pass(consumer, Progress(consumer.version), {})
    head, _ = await reader.head(JOURNAL)
    async for _step in replay(reader, work, head):
        pass
    if work.newly_set_aside:
        await reader.archive.require_same()
    return work


async def _overwrite(
    store: ConsumerStore[Value], work: Pass[Value], stops_workers: bool = False
) -> int | None:
    """Makes the stored rows match a replay's, and returns how many differed. None if another process wrote.

    Between writes the progress is a random value, so that after a crash the next worker replays again.
    """
    expected, _ = await store.read()
    unfinished, finished = token_bytes(16), json.encode(work.progress)
    if stops_workers and await store.write(expected, unfinished, {}):
        expected = unfinished
    found, wrong = await store.everything(), dict[str, Row]()
    for fields in batched(found.keys() | work.values.keys(), _ROWS_PER_WRITE):
        rows = {one: store.row(work.values[one]) if one in work.values else Row() for one in fields}
        wrong |= {field: row for field, row in rows.items() if row != found.get(field)}
        await asyncio.sleep(0)
    *earlier, last = list(batched(wrong.items(), _ROWS_PER_WRITE)) or [[]]
    for batch in earlier:
        if not await store.write(expected, unfinished, dict(batch)):
            return None
        expected = unfinished
    return len(wrong) if await store.write(expected, finished, dict(last)) else None


def _report(work: Pass[Any]) -> None:
    for one in work.newly_set_aside:
        log.error("entries_set_aside", consumer=work.consumer.name, position=one.position, error=one.reason)
