"""Chooses how much of a stream to archive.

A stream is cut only where folding can begin again, or whole once it is finished. So play never needs the
archive.
"""

from collections.abc import AsyncIterator
from typing import NamedTuple

from events.log.record import Head, decode_commit
from events.redis.keys import Stream
from events.store.archive.errors import Uncatalogued
from events.store.archive.writer import EncodedCommit
from events.store.reader import StreamReader
from services.platform.commit import loading
from services.platform.commit.registry import type_of

_ENOUGH_RECORDS = 5000  # stop at the first cut past this many records, so that the work fits in a lease


class Cut(NamedTuple):
    entries: list[EncodedCommit]
    next_since: int | None
    """The time of the oldest finished play that this cut leaves in Redis, or None."""
    is_whole: bool = False


async def find(
    reader: StreamReader, stream: Stream, archived: Head, until: int, in_use_until: int | None = None
) -> Cut:
    """Chooses the commits to archive: those after record `archived`, in play that ended by `until`.

    With `in_use_until`, a finished stream stays until then, and for as long as its type lets it linger.
    """
    stream_type, ripe = type_of(stream), 0
    entries: list[EncodedCommit] = []
    async for entry in _following(reader, stream, archived):
        first = entry.commit[0].public
        if entries and stream_type.may_cut_before(entry.commit):
            if first.at > until:
                return Cut(entries[:ripe], first.at)
            if first.seq - archived.seq > _ENOUGH_RECORDS:
                return Cut(entries, first.at)
            ripe = len(entries)
        entries.append(entry)
    if entries or await reader.is_in_redis(stream):
        last_seq = entries[-1].commit[-1].public.seq if entries else archived.seq
        state = (await loading.load(reader, stream_type, stream, last_seq)).state
        if stream_type.is_finished(state):
            since = stream_type.time_of(state)
            if in_use_until is not None:
                since = max(since + stream_type.lingers_ms(state), in_use_until)
            return Cut(entries, None, is_whole=True) if since <= until else Cut(entries[:ripe], since)
    return Cut(entries[:ripe], None)


async def _following(reader: StreamReader, stream: Stream, head: Head) -> AsyncIterator[EncodedCommit]:
    seq = head.seq + 1
    while page := await reader.in_redis(stream, seq):
        for encoded in page:
            commit = decode_commit(encoded)
            if commit[0].public.seq != seq:
                raise Uncatalogued(stream.name, seq)
            yield EncodedCommit(commit, encoded)
            seq = commit[-1].public.seq + 1
