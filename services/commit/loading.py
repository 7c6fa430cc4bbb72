"""Folds a stream from its stored records, in bounded memory."""

import asyncio
from collections.abc import AsyncIterator
from weakref import WeakValueDictionary

from engine.messages import Event
from events.log.record import StoredRecord
from events.redis.connection import Unavailable
from events.redis.keys import Stream
from events.store.pacing import pace, reserve
from events.store.reader import StreamReader
from services.commit import checkpoints
from services.commit.stream_type import BULKY_BYTES, State, StateAt, StreamType

_HELD_BYTES = 300_000  # of records; any more are read twice instead
_STEP_BYTES = 30_000
_CHECKPOINT_EVERY = 256  # records

_long_folds: WeakValueDictionary[tuple[str, bool], asyncio.Lock] = WeakValueDictionary()
"""One at a time for a stream's past and one for its present, so that each can use the last's checkpoints."""


class NotFound(Exception):
    """A table, player, game or record doesn't exist. The message is for whoever asked."""


async def load(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream, through: int | None = None
) -> StateAt[State]:
    """The state now, or after record `through`.

    Streams restate themselves, so this reads back only to the latest restatement. That costs the same at
    any age, and leaves no snapshot to go missing or stale.
    """
    await reserve()  # before any lock, whose holder mustn't wait for a place that its waiters have
    held: list[StoredRecord] = []
    size = 0
    async for stored in _back_to_a_start(reader, stream_type, stream, through):
        held.append(stored)
        if (size := size + stored.size) > _HELD_BYTES:
            held.clear()
            async with _long_folds.setdefault((stream.name, through is None), asyncio.Lock()):
                return await _load_long(reader, stream_type, stream, through)
    if not held:
        raise NotFound(f"There is no such {stream_type.name}.")
    start = held.pop()
    if start.size > BULKY_BYTES:
        await pace()
    so_far = checkpoints.after(start.public.hash) or stream_type.fold(None, [start])
    size = 0
    for stored in reversed(held):
        if (size := size + stored.size) > _STEP_BYTES:
            size = 0
            await pace()
        so_far = stream_type.fold(so_far.state, [stored])
    return so_far


async def _load_long(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream, through: int | None
) -> StateAt[State]:
    trail = _back_to_a_start(reader, stream_type, stream, through)
    last = start = await anext(trail)
    async for stored in trail:
        start = stored
    so_far = checkpoints.after(start.public.hash) or stream_type.fold(None, [start])
    async for stored in reader.records(stream, start.public.seq + 1, last.public.seq):
        so_far = stream_type.fold(so_far.state, [stored])
        if so_far.head.seq % _CHECKPOINT_EVERY == 0:
            checkpoints.keep(stream_type, so_far)
    if so_far.head != last.public.head:
        raise Unavailable("the stream's history changed while it was being read")
    return so_far


async def _back_to_a_start(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream, through: int | None
) -> AsyncIterator[StoredRecord]:
    """Records newest first, as far as one at which folding can begin."""
    async for stored in _back_from(reader, stream, through):
        yield stored
        if stored.public.type in stream_type.beginnings or checkpoints.after(stored.public.hash):
            return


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
