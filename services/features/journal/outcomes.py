"""Works out from a stream's records what it owes the journal."""

from engine.journal.entries import Entry
from engine.journal.outcomes import ENTRY_MAKERS
from events.redis.keys import Stream
from events.store.reader import StreamReader
from services.platform.commit import loading, outbox
from services.platform.commit.registry import type_of

RECORD_TYPES = {event.TYPE for event in ENTRY_MAKERS}


async def at(reader: StreamReader, stream: Stream, seq: int) -> Entry | None:
    """The entry for record `seq`, with a position of 0. None if that record is missing, or no outcome."""
    stream_type = type_of(stream)
    for commit in await reader.commits_from(stream, seq, most=1):
        previous = commit[0].public.seq - 1
        before = (await loading.load(reader, stream_type, stream, previous)).state if previous else None
        noted = outbox.noted(before, stream_type.follow(before, commit), commit)
        return next((entry for one in noted if (entry := outbox.entry_in(one.member)).seq == seq), None)
    return None
