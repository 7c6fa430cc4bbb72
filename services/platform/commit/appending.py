"""Turns a decision into records, and appends them together with their due times and index entries."""

from collections.abc import Collection, Sequence
from typing import Generic, NamedTuple

from msgspec import Struct

from engine.messages import Decision
from events.log.record import GENESIS, Head, size_of
from events.redis.database import Database
from events.redis.keys import Stream
from events.store.reader import StreamReader
from events.store.shard_clock import ShardClock
from events.store.writer import Append, Derived, Repeat, StreamWriter
from services.platform.commit import repeats, returning, usage
from services.platform.commit.cache import Advance, Cached
from services.platform.commit.projection import IndexWriter, changes
from services.platform.commit.stream_type import State, StreamType
from services.platform.telemetry import growth, metrics

_NEW_STREAM_BYTES = 5000  # a new stream's keys, plus the 4 kB that Redis reserves for its first entries


class Storage(NamedTuple):
    database: Database
    reader: StreamReader
    writer: StreamWriter
    clock: ShardClock


class Appender(Struct, Generic[State], gc=False):
    storage: Storage
    type: StreamType[State]
    projections: Sequence[IndexWriter[State]]
    stream: Stream
    idempotency_key: str = ""
    _is_paid: bool = False
    _key_is_new_at: Head | None = None

    async def append(
        self, cached: Cached[State] | None, decision: Decision[State]
    ) -> Advance[State] | Repeat | None:
        """Returns the new state's `Advance`, or a `Repeat` of an earlier commit, or None to decide again."""
        before, head = (cached.latest.state, cached.latest.head) if cached else (None, GENESIS)
        commit = self.type.seal(before, head, decision)
        size = size_of(commit)
        if not self._is_paid:
            usage.charge(size if cached else size + _NEW_STREAM_BYTES)
            self._is_paid = True
        dues: dict[str, int] = {due.lane: due.at for due in self.type.due(decision.state)}
        derived = Derived(
            dict.fromkeys(self._due_lanes(cached)) | dues,  # so that work which is no longer due is removed
            *changes(self.projections, before, decision, commit),
            self.type.archivable_since(commit, decision.state),
        )
        keys = self.type.idempotency_keys(decision.events)
        unless_seen = "" if self._key_is_new_at is head else self.idempotency_key
        outcome = await self.storage.writer.append(self.stream, head, commit, derived, keys, unless_seen)
        if (
            outcome is Append.ARCHIVED
            and cached
            and await self.storage.reader.holds(self.stream, commit[-1].public)
        ):
            outcome = Append.DONE  # the first attempt succeeded and was archived, but its reply was lost
        if outcome is not Append.DONE:
            return (
                outcome if isinstance(outcome, Repeat) else await self._recover(outcome, head, decision.state)
            )
        if self.type.is_watched:
            growth.written[self.stream.name] += size
        return Advance.by(decision, head, commit, dues)

    def _due_lanes(self, cached: Cached[State] | None) -> Collection[str]:
        if cached and cached.due_lanes is None:
            return [due.lane for due in self.type.due(cached.latest.state)]
        return (cached and cached.due_lanes) or ()

    async def _recover(self, outcome: Append, head: Head, state: State) -> Repeat | None:
        """Mends whatever stopped an append, so that the next attempt can succeed."""
        database, reader, _, clock = self.storage
        match outcome:
            case Append.STALLED:
                await clock.read(self.stream.shard)
            case Append.AWAY:
                await returning.bring_back(database, reader, self.type, self.stream, state)
            # An empty stream has no keys to restore.
            case Append.UNINDEXED if await reader.last_seq(self.stream):
                if seq := await repeats.find(database, reader, self.type, self.stream, self.idempotency_key):
                    return Repeat(seq)
                self._key_is_new_at = head
            case _ if head.seq:
                metrics.APPEND_CONFLICTS.inc()
        return None
