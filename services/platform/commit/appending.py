"""Turns a decision into records, and appends them together with their due times and index entries."""

from collections.abc import Sequence
from typing import Generic, NamedTuple

from msgspec import Struct

from engine.messages import Decision
from events.log.record import GENESIS, Commit, Head, size_of
from events.redis.database import Database
from events.redis.keys import Stream
from events.store.reader import StreamReader
from events.store.shard_clock import ShardClock
from events.store.writer import Append, Derived, Repeat, StreamWriter
from services.platform.commit import repeats, usage
from services.platform.commit.projection import Projection, changes
from services.platform.commit.stream_type import State, StateAt, StreamType
from services.platform.telemetry import growth, metrics

_NEW_STREAM_BYTES = 5000  # its keys, and the 4 kB that Redis sets aside for its first entries


class Storage(NamedTuple):
    database: Database
    reader: StreamReader
    writer: StreamWriter
    clock: ShardClock


class Appender(Struct, Generic[State], gc=False):
    """Makes one command's attempts to append."""

    storage: Storage
    type: StreamType[State]
    projections: Sequence[Projection[State]]
    stream: Stream
    idempotency_key: str = ""
    _is_paid: bool = False
    _key_is_new_at: Head | None = None

    async def append(
        self, before: StateAt[State] | None, decision: Decision[State]
    ) -> Commit | Repeat | None:
        """Returns the commit, or an earlier one with the same key, or None if it must be decided again."""
        state, head = (before.state, before.head) if before else (None, GENESIS)
        commit = self.type.seal(state, head, decision)
        size = size_of(commit)
        if not self._is_paid:
            usage.charge(size if before else size + _NEW_STREAM_BYTES)
            self._is_paid = True
        derived, keys = (
            self._derived(state, decision.state, commit),
            self.type.idempotency_keys(decision.events),
        )
        unless_seen = "" if self._key_is_new_at is head else self.idempotency_key
        outcome = await self.storage.writer.append(self.stream, head, commit, derived, keys, unless_seen)
        if outcome is not Append.DONE:
            return await self._recover(outcome, head, commit)
        if self.type.is_watched:
            growth.written[self.stream.name] += size
        return commit

    def _derived(self, before: State | None, after: State, commit: Commit) -> Derived:
        """What a commit writes besides its records. A lane with nothing due, before or after, is left out."""
        dues: dict[str, int | None] = {due.lane: None for due in self.type.due(before)} if before else {}
        dues.update({due.lane: due.at for due in self.type.due(after)})
        added, removed = changes(self.projections, before, after)
        return Derived(dues, added, removed, self.type.archivable_since(commit, after))

    async def _recover(self, outcome: Append | Repeat, head: Head, commit: Commit) -> Commit | Repeat | None:
        """Mends whatever stopped an append, so that the next attempt can succeed."""
        database, reader, _, clock = self.storage
        match outcome:
            case Repeat():
                return outcome
            case Append.STALLED:
                await clock.read(self.stream.shard)
            case Append.UNINDEXED if await reader.last_seq(self.stream):  # or the stream itself is gone
                if seq := await repeats.find(database, reader, self.type, self.stream, self.idempotency_key):
                    return Repeat(seq)
                self._key_is_new_at = head
            case Append.ARCHIVED if head.seq and await reader.holds(self.stream, commit[-1].public):
                return commit
            case _ if head.seq:
                metrics.APPEND_CONFLICTS.inc()
        return None
