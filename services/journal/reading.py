"""Folds a stream as it lies in Redis, with no cache."""

import asyncio
from collections.abc import AsyncIterator

from engine.messages import Event
from events.keys import Stream
from events.record import Kept
from events.store import Store
from services.journal.kind import Folded, Kind, State

_RECORDS_BETWEEN_BREATHS = 500  # so that folding one long game doesn't stall every other table


class NotFound(Exception):
    """There is no such thing. The message is for whoever asked."""


async def load(store: Store, kind: Kind[State], stream: Stream, through: int | None = None) -> Folded[State]:
    """The state now, or after record `through`.

    Streams restate themselves, so this reads back only to the latest restatement. That costs the same at
    any age, and leaves no snapshot to go missing or stale.
    """
    newest_first: list[Kept] = []
    async for kept in _back_from(store, stream, through):
        newest_first.append(kept)
        if kept.public.type in kind.beginnings:
            break
    if not newest_first:
        raise NotFound(f"There is no such {kind.name}.")
    records = newest_first[::-1]
    folded = kind.fold(None, records[:_RECORDS_BETWEEN_BREATHS])
    for start in range(_RECORDS_BETWEEN_BREATHS, len(records), _RECORDS_BETWEEN_BREATHS):
        await asyncio.sleep(0)
        folded = kind.fold(folded.state, records[start : start + _RECORDS_BETWEEN_BREATHS])
    return folded


async def _back_from(store: Store, stream: Stream, through: int | None) -> AsyncIterator[Kept]:
    if through is not None:
        holding = await store.commits_from(stream, through, most=1)
        if not holding:
            raise NotFound(f"There is no record {through}.")
        for kept in reversed(holding[0]):
            if kept.public.seq <= through:
                yield kept
        through = holding[0][0].public.seq - 1
    async for commit in store.backwards(stream, through):
        for kept in reversed(commit):
            yield kept


async def history(
    store: Store, kind: Kind[State], stream: Stream
) -> AsyncIterator[tuple[list[Event], Folded[State]]]:
    """Every commit from the first: its events, and the state that it leaves."""
    state: State | None = None
    async for commit in store.forwards(stream):
        events = []
        for kept in commit:
            events.append(kind.event(state, kept))
            state = kind.evolve(state, events[-1])
        if state is not None:
            yield events, Folded(state, commit[-1].public.head)


async def restore_receipts(store: Store, kind: Kind[State], stream: Stream) -> None:
    """Safe beside appends, which note their own receipts."""
    receipts: dict[str, int] = {}
    async for events, folded in history(store, kind, stream):
        for receipt in kind.receipts(events):
            receipts.setdefault(receipt, folded.head.seq)
        if len(receipts) >= _RECORDS_BETWEEN_BREATHS:
            await store.restore_receipts(stream, receipts, complete=False)
            receipts = {}
    await store.restore_receipts(stream, receipts, complete=True)
