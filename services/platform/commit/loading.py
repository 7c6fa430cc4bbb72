"""Folds a stream from its stored records, in bounded memory."""

from collections.abc import AsyncIterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any
from weakref import WeakValueDictionary

from engine.messages import Event
from events.log.record import Commit, size_of
from events.redis.connection import Unavailable
from events.redis.keys import Stream
from events.store.pacing import Mutex, pace, paced, reserve
from events.store.reader import StreamReader
from services.platform.commit import checkpoints
from services.platform.commit.stream_type import BULKY_BYTES, State, StateAt, StreamType
from services.platform.errors import NotFound

_HELD_BYTES = 300_000  # a fold of more than this reads its records twice, to avoid holding them all
_STEP_BYTES = 30_000

_long_folds: WeakValueDictionary[tuple[str, bool], Mutex] = WeakValueDictionary()
"""Long folds of one stream run one at a time, so that each can start from the checkpoints of the last."""


async def load(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream, through: int | None = None
) -> StateAt[State]:
    """The state now, or after record `through`.

    A stream holds snapshots of its own state, such as the record that starts a game. This reads back only
    to the latest of those, so its cost doesn't depend on the stream's age.
    """
    await reserve()
    held: list[Commit] = []
    size = 0
    async for run in _back_to_a_start(reader, stream_type, stream, through):
        held.append(run)
        if (size := size + size_of(run)) > _HELD_BYTES:
            held.clear()
            async with _long_folds.setdefault((stream.name, through is None), Mutex(paced=True)):
                return await _load_long(reader, stream_type, stream, through)
    if not held:
        raise NotFound(f"There is no such {stream_type.name}.")
    start, *rest = chain.from_iterable(reversed(held))
    if start.size > BULKY_BYTES:
        await pace()
    so_far = checkpoints.after(start.public.hash) or stream_type.fold(None, [start])
    if size <= _STEP_BYTES and through is None:
        return stream_type.fold(so_far.state, rest) if rest else so_far
    async for stored in paced(rest, _STEP_BYTES):
        so_far = stream_type.fold(so_far.state, [stored])
        if through is not None:  # a replay will probably ask for nearby records next
            checkpoints.offer(stream_type, so_far)
    return so_far


async def _load_long(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream, through: int | None
) -> StateAt[State]:
    trail = _back_to_a_start(reader, stream_type, stream, through)
    start, last = itemgetter(0, -1)(await anext(trail))
    async for run in trail:
        start = run[0]
    so_far = checkpoints.after(start.public.hash) or stream_type.fold(None, [start])
    async for stored in reader.records(stream, start.public.seq + 1, last.public.seq):
        so_far = stream_type.fold(so_far.state, [stored])
        checkpoints.offer(stream_type, so_far)
    if so_far.head != last.public.head:
        raise Unavailable("the stream's history changed while it was being read")
    return so_far


async def _back_to_a_start(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream, through: int | None
) -> AsyncIterator[Commit]:
    """Commits newest first, back to a snapshot or checkpoint. The first and the last may be partial."""
    commits = reader.backwards(stream) if through is None else _back_from(reader, stream, through)
    async for commit in commits:
        for place in reversed(range(len(commit))):
            record = commit[place].public
            if record.type in stream_type.beginnings or checkpoints.after(record.hash):
                yield commit[place:]
                return
        yield commit


async def _back_from(reader: StreamReader, stream: Stream, through: int) -> AsyncIterator[Commit]:
    holding = await reader.commits_from(stream, through, most=1)
    if not holding:
        raise NotFound(f"There is no record {through}.")
    if cut := [stored for stored in holding[0] if stored.public.seq <= through]:
        yield cut
    async for commit in reader.backwards(stream, holding[0][0].public.seq - 1):
        yield commit


async def history(
    reader: StreamReader, stream_type: StreamType[State], stream: Stream
) -> AsyncIterator[tuple[Sequence[Event], StateAt[State]]]:
    """Every commit from the first: its events, and the state that it leaves."""
    state: Any = None
    async for commit in reader.forwards(stream):
        decision = stream_type.follow(state, commit)
        yield decision.events, StateAt(state := decision.state, commit[-1].public.head)
