"""Folds a stream from its stored records, with no cache."""

import asyncio
from collections.abc import AsyncIterator

from engine.messages import Event
from events.log.record import StoredRecord
from events.redis.keys import Stream
from events.store.reader import StreamReader
from services.commit.stream_type import State, StateAt, StreamType

_RECORDS_PER_SLICE = 500  # so that folding one long game doesn't stall every other table


class NotFound(Exception):
    """A table, player, game or record doesn't exist. The message is for whoever asked."""


async def load(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream, through: int | None = None
) -> StateAt[State]:
    """The state now, or after record `through`.

    Streams restate themselves, so this reads back only to the latest restatement. That costs the same at
    any age, and leaves no snapshot to go missing or stale.
    """
    newest_first: list[StoredRecord] = []
    async for stored in _back_from(reader, stream, through):
        newest_first.append(stored)
        if stored.public.type in stream_type.beginnings:
            break
    if not newest_first:
        raise NotFound(f"There is no such {stream_type.name}.")
    records = newest_first[::-1]
    so_far = stream_type.fold(None, records[:_RECORDS_PER_SLICE])
    for start in range(_RECORDS_PER_SLICE, len(records), _RECORDS_PER_SLICE):
        await asyncio.sleep(0)
        so_far = stream_type.fold(so_far.state, records[start : start + _RECORDS_PER_SLICE])
    return so_far


async def _back_from(
    reader: StreamReader, stream: Stream, through: int | None
) -> AsyncIterator[StoredRecord]:
    if through is not None:
        holding = await reader.commits_from(stream, through, most=1)
        if not holding:
            raise NotFound(f"There is no record {through}.")
        for stored in reversed(holding[0]):
            if stored.public.seq <= through:
                yield stored
        through = holding[0][0].public.seq - 1
    async for commit in reader.backwards(stream, through):
        for stored in reversed(commit):
            yield stored


async def history(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream
) -> AsyncIterator[tuple[list[Event], StateAt[State]]]:
    """Every commit from the first: its events, and the state that it leaves."""
    state: State | None = None
    async for commit in reader.forwards(stream):
        events = []
        for stored in commit:
            events.append(stream_type.event(state, stored))
            state = stream_type.evolve(state, events[-1])
        if state is not None:
            yield events, StateAt(state, commit[-1].public.head)
