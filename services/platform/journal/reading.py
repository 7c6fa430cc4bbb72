"""Reads the journal's entries."""

from collections.abc import AsyncIterator
from secrets import token_hex
from typing import NamedTuple

from engine.journal import state
from engine.journal.entries import Entry
from engine.journal.events import EntryAdded, seq_of, size_at
from engine.journal.state import Journal
from engine.messages import UnknownVersion
from engine.operator_log import OperatorLog
from events.log.record import Head
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.store.archive.errors import BadSegment
from events.store.documents import Document
from events.store.reader import Lost, StreamReader
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL, JOURNALS, OPERATOR_LOG, OPERATOR_LOGS
from services.platform.commit.stream_type import StateAt
from services.platform.context import Context
from services.platform.errors import NotFound


class LostEntries(NamedTuple):
    """Entries that are in a lost segment, or that only a newer version can read."""

    positions: range
    reason: str


class Step(NamedTuple):
    """One record of the journal, or a run of lost ones. A lost record's hash is empty."""

    head: Head
    found: Entry | LostEntries | None


async def latest(context: Context) -> StateAt[Journal]:
    """The journal as it is now. On a new service, this creates it."""
    try:
        return await context.journal.read(JOURNAL.id)
    except NotFound:
        origin = f"croupier/{token_hex(8)}"
        await context.journal.create(JOURNAL.id, lambda time: state.create(origin, time.now))
        return await context.journal.read(JOURNAL.id)


def backfilled(database: Database) -> Document[str]:
    """The journal's origin, once the journal holds every outcome from before it was created."""
    return Document(database, JOURNAL.beside("backfilled"), str, "")


async def is_backfilled(context: Context) -> bool:
    try:
        return (
            await backfilled(context.database).read() == (await context.journal.read(JOURNAL.id)).state.origin
        )
    except NotFound:
        return False


async def entries(reader: StreamReader, positions: range) -> list[Entry]:
    """The entries at these positions, stopping short at one that is lost. It raises if the first is lost."""
    found: list[Entry] = []
    async for step in steps(reader, seq_of(positions[0]), seq_of(positions[-1])):
        match step.found:
            case LostEntries() if found:
                break
            case LostEntries(lost, reason):
                raise BadSegment(f"entries {lost[0]} to {lost[-1]} of the journal are lost, as {reason}")
            case entry if isinstance(entry, Entry):
                found.append(entry)
    if not found:
        raise Unavailable("the journal lost entries while it was being read")
    return found


async def steps(reader: StreamReader, first: int, last: int) -> AsyncIterator[Step]:
    """Goes through records `first` to `last`, and past any that can't be read."""
    async for stored in reader.surviving(JOURNAL, first, last):
        if isinstance(stored, Lost):
            yield Step(Head(stored.last, ""), _unreadable(*stored))
            continue
        head = stored.public.head
        try:
            event = JOURNALS.event(None, stored)
        except UnknownVersion as error:
            yield Step(head, _unreadable(head.seq, head.seq, str(error)))
        else:
            yield Step(head, event.entry if isinstance(event, EntryAdded) else None)


async def operators_entries(reader: StreamReader) -> list[Entry]:
    """The entries that the operator's log gives, as far as that can be read. Their positions are all 0."""
    records = reader.surviving(OPERATOR_LOG, 1, await reader.last_seq(OPERATOR_LOG))
    commits = [[stored] async for stored in records if not isinstance(stored, Lost)]
    noted = (outbox.noted(None, OPERATOR_LOGS.follow(OperatorLog(), commit), commit) for commit in commits)
    return [outbox.entry_in(one.member) for some in noted for one in some]


def _unreadable(first: int, last: int, reason: str) -> LostEntries:
    return LostEntries(range(size_at(first - 1), size_at(last)), reason)
