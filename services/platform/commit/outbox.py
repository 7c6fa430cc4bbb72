"""Each shard's outbox: the outcomes that have been committed there, and have yet to enter the journal.

It is the index `outbox`, so an outcome is noted in the same step as its commit. A member is
`AT STREAM SEQ ENTRY`, where ENTRY is JSON. So members sort in the order in which their outcomes came about.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import json

from engine.journal.entries import Entry
from engine.journal.outcomes import ENTRY_MAKERS, Cause
from engine.messages import Decision
from events.log.record import Commit, canonical
from events.store.indexes import OUTBOX, IndexEntry

INDEX = OUTBOX

_decode = json.Decoder(Entry).decode


def noted(before: Any, decision: Decision[Any], commit: Commit) -> Sequence[IndexEntry]:
    """What a commit adds to its shard's outbox."""
    if ENTRY_MAKERS.keys().isdisjoint(map(type, decision.events)):
        return ()
    records = (stored.public for stored in commit)
    entries = (
        make(Cause(0, record.hash, record.seq, record.at), event, before, decision.state)
        for event, record in zip(decision.events, records, strict=True)
        if (make := ENTRY_MAKERS.get(type(event)))
    )
    return [IndexEntry(INDEX, member_for(entry)) for entry in entries]


def member_for(entry: Entry) -> str:
    return f"{entry.at:016} {entry.stream} {entry.seq:016} {canonical(entry).decode()}"


def entry_in(member: str | bytes) -> Entry:
    """Raises `ValueError` if the member is damaged, or from a newer version."""
    text = member.encode() if isinstance(member, str) else member
    entry: Entry = _decode(text[text.index(b"{") :])
    return entry


def stream_of(member: str) -> str:
    """The name of the stream that a member came from. It doesn't raise, whatever the member holds."""
    return f"{member} ".split(" ")[1]


def time_of(member: bytes) -> int:
    """When a member's outcome came about, or 0 if the member is damaged."""
    at = member.partition(b" ")[0]
    return int(at) if at.isdigit() else 0
