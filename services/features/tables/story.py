"""A table's records as sentences, with only the secrets that one viewer may know."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from engine.messages import Event
from engine.story import LineKind, Phrase
from engine.table import Table, evolve, naming
from engine.table.labels import Labels
from engine.table.words.story import known_at, tell
from events.log.record import Record, StoredRecord
from events.store.pacing import paced
from services.features.accounts import labels
from services.platform.commit import checkpoints
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context

Hearing = Callable[[StoredRecord, Event], Event]
"""A function that removes from an event whatever secret its reader may not know."""
Teller = Callable[[Table | None, Record, Event, Labels], list["StoryLine"]]


class StoryLine(Struct, frozen=True, gc=False):
    """One sentence about record `seq`: its parts' `text`, joined. A record may have several, or none."""

    seq: int
    at: int
    kind: LineKind
    parts: Phrase


def lines(before: Table | None, record: Record, event: Event, people: Labels) -> list[StoryLine]:
    return [StoryLine(record.seq, record.at, line.kind, line.parts) for line in tell(before, event, people)]


def as_it_happened(viewer: str | None) -> Hearing:
    """Shows each secret only to its owner, as when it happened."""
    return lambda stored, event: event if stored.owner == viewer else known_at(None, event)


def in_hindsight(viewer: str | None, opened: int, seat: int | None = None) -> Hearing:
    """Shows every secret that is open to the viewer now. With `seat`, only those that this seat saw."""

    def hear(stored: StoredRecord, event: Event) -> Event:
        if not stored.shown_to(viewer, opened).secret:
            return known_at(None, event)
        return event if seat is None else known_at(seat, event)

    return hear


async def of_page(
    context: Context, table_id: str, page: Sequence[StoredRecord], hear: Hearing, teller: Teller = lines
) -> list[StoryLine]:
    after = page[0].public.seq - 1
    state = (await context.tables.at(table_id, after)).state if after else None
    ids, steps = naming.people_at(state) if state else set(), []
    async for stored in paced(page):
        event = TABLES.event(state, stored)
        steps.append((state, stored.public, hear(stored, event) if stored.secret else event))
        state = evolve(state, event)
    ids.update(naming.arrivals(event for _, _, event in steps))
    if not after:  # the first line has the table's name, which depends on who was there last
        ids |= naming.people_at((await context.tables.read_cached(table_id)).state)
    people = await labels.of(context, ids)
    told, each_step = [], iter(steps)
    async for _ in paced(page):
        before, record, event = next(each_step)
        told += teller(before, record, event, people)
    if state is not None:  # save a checkpoint, or each page of a long game would fold it from the start
        checkpoints.keep(TABLES, StateAt(state, page[-1].public.head))
    return told
