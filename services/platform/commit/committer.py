"""The commit path for one type of stream: load, decide, append, fold."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic

from msgspec import Struct

from engine.messages import Decision, Event, Refusal
from events.redis.connection import Unavailable
from events.store import pacing
from events.store.shard_clock import ClockReading
from events.store.writer import Derived, Repeat
from services.platform.commit import loading, repeats, returning
from services.platform.commit.appending import Appender, Storage
from services.platform.commit.cache import Advance, Cached, StateCache
from services.platform.commit.projection import IndexWriter
from services.platform.commit.stream_type import State, StateAt, StreamType

_ATTEMPTS = 50  # each conflict means that another commit succeeded, so only a very busy stream needs many

Decide = Callable[[State, ClockReading], Decision[State] | Refusal]


class Committed(Struct, Generic[State], frozen=True):
    """A commit's events and the state just after it. If `repeated`, an earlier request made it."""

    events: Sequence[Event]
    after: StateAt[State]
    repeated: bool = False


class Committer(Generic[State]):
    """Reads and commits to the streams of one type, such as tables. Each is named by its id."""

    def __init__(
        self, stream_type: StreamType[State], projections: Iterable[IndexWriter[Any]], storage: Storage
    ) -> None:
        self.type = stream_type
        self.cache = StateCache(stream_type, storage.reader)
        self._projections = [projection for projection in projections if projection.source is stream_type]
        self._storage = storage

    async def read(self, id: str) -> StateAt[State]:
        return await self.cache.read(id)

    async def read_cached(self, id: str) -> StateAt[State]:
        """A state that may be stale. Use it only for what never changes, such as a table's game."""
        return cached.latest if (cached := self.cache.get(id)) else await self.read(id)

    async def at(self, id: str, seq: int) -> StateAt[State]:
        """The state after record `seq`."""
        return await loading.load(self._storage.reader, self.type, self.type.stream(id), seq)

    async def create(
        self, id: str, decide: Callable[[ClockReading], Decision[State] | Refusal]
    ) -> StateAt[State] | None:
        """Starts a stream with the events that `decide` returns. Returns None if the stream exists."""
        stream = self.type.stream(id)
        appender = Appender(self._storage, self.type, self._projections, stream)
        for _ in range(_ATTEMPTS):
            decision = decide(await self._storage.clock.recent(stream.shard))
            if isinstance(decision, Refusal):
                raise decision
            if isinstance(advance := await appender.append(None, decision), Advance):
                return advance.after
            if await self._storage.reader.last_seq(stream):
                return None
        raise Unavailable("every attempt to commit stalled")

    async def commit(self, id: str, decide: Decide[State], idempotency_key: str = "") -> Committed[State]:
        """Appends the events that `decide` returns for the latest state, or raises its refusal.

        If an earlier commit has this `idempotency_key`, nothing happens and that commit is returned.
        """
        cached = self.cache.get(id) or await self.cache.load(id)
        if cached.is_bulky:
            await pacing.pace()
        async with cached.mutex:
            outcome = await self._decide_and_append(cached, decide, idempotency_key)
        if isinstance(outcome, Committed):
            return outcome
        # An earlier commit may be in the archive, so it is read only now that the mutex is free.
        if isinstance(outcome, Repeat):
            return await self._commit_ending_at(id, outcome.seq)
        if idempotency_key and (earlier := await self.find_repeat(id, idempotency_key)):
            return earlier  # the command was refused only because it has been carried out already
        try:
            raise outcome.with_traceback(None)
        finally:
            del outcome  # or a reference cycle would keep the whole request until the next garbage collection

    async def drained(self, id: str) -> None:
        """Waits until the commits that this process has queued for the stream so far are done."""
        if cached := self.cache.get(id):
            async with cached.mutex:
                return

    async def find_repeat(self, id: str, idempotency_key: str) -> Committed[State] | None:
        """The commit that has this key, if any. The stream must exist."""
        database, reader, *_ = self._storage
        seq = await repeats.find(database, reader, self.type, self.type.stream(id), idempotency_key)
        return await self._commit_ending_at(id, seq) if seq else None

    async def bring_back(self, id: str) -> None:
        """Puts a stream that was just read back in Redis, if it was wholly archived."""
        if (cached := self.cache.get(id)) and not cached.is_in_redis:
            database, reader, *_ = self._storage
            await returning.bring_back(database, reader, self.type, cached.stream, cached.latest.state)

    async def reschedule(self, id: str, found: StateAt[State]) -> None:
        """Sets the stream's due times from this state, unless a later commit has set them."""
        if not (cached := self.cache.get(id)) or cached.latest.head == found.head:
            derived = Derived(self.type.due_times(found.state))
            await self._storage.writer.rederive(self.type.stream(id), found.head, derived)

    async def _decide_and_append(
        self, cached: Cached[State], decide: Decide[State], idempotency_key: str
    ) -> Committed[State] | Repeat | Refusal:
        appender = Appender(self._storage, self.type, self._projections, cached.stream, idempotency_key)
        for _ in range(_ATTEMPTS):
            time = await self._storage.clock.recent(cached.stream.shard)
            before = cached.latest
            decision = decide(before.state, time)
            if isinstance(decision, Refusal):
                # A refusal stands only if the cached state was up to date.
                if (await self.cache.catch_up(cached)).head == before.head:
                    return decision
            elif (outcome := await appender.append(cached, decision)) is None:
                await self.cache.catch_up(cached)
            elif isinstance(outcome, Repeat):
                return outcome
            else:
                self.cache.advance(cached, outcome)
                return Committed(decision.events, outcome.after)
        raise Unavailable(f"this {self.type.name} is too busy")

    async def _commit_ending_at(self, id: str, seq: int) -> Committed[State]:
        after = await self.at(id, seq)
        [commit] = await self._storage.reader.commits_from(self.type.stream(id), seq, most=1)
        return Committed([self.type.event(after.state, stored) for stored in commit], after, repeated=True)
