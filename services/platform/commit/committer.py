"""Commits to streams of one type, through a cache of their states."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, Generic

from msgspec import Struct

from engine.messages import Decision, Event, Refusal
from events.log.record import GENESIS, Commit, Head, StoredRecord, size_of
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Stream
from events.store import pacing
from events.store.feed import Announcement
from events.store.lru import WeightedLru
from events.store.reader import StreamReader
from events.store.shard_clock import ClockReading, ShardClock
from events.store.writer import Append, Derived, Repeat, StreamWriter
from services.platform.commit import loading, repeats, usage
from services.platform.commit.projection import Projection, changes
from services.platform.commit.stream_type import BULKY_BYTES, State, StateAt, StreamType
from services.platform.telemetry import metrics

CACHED_STREAMS = 20_000
_CACHED_BULK_BYTES = 6_000_000  # of JSON; as objects, about eight times that
_NEW_STREAM_BYTES = 5000  # its keys, and the 4 kB that Redis sets aside for its first entries
_ATTEMPTS = 50  # a conflict means that someone else got on, so only a very busy stream needs many
_CATCH_UP_COMMITS = 64  # any further behind, and loading afresh is cheaper

_Times = dict[str, int]


class Committed(Struct, Generic[State], frozen=True):
    """A commit's events and the state just after it. If `repeated`, an earlier request made it."""

    events: Sequence[Event]
    after: StateAt[State]
    repeated: bool = False


class Advance(Struct, Generic[State], frozen=True):
    """A step of the cache: by `records` from the hash `previous`, or with neither by a fresh load."""

    after: StateAt[State]
    previous: str = ""
    records: Sequence[StoredRecord] = ()
    events: Sequence[Event] = ()
    befores: Sequence[State] = ()
    """The state before each of them."""

    @staticmethod
    def by(decision: Decision[State], previous: Head, records: Sequence[StoredRecord]) -> "Advance[State]":
        after = StateAt(decision.state, records[-1].public.head)
        return Advance(after, previous.hash, records, decision.events, decision.befores)


class _Cached(Generic[State]):
    __slots__ = ("latest", "lock", "scheduled", "stream")

    def __init__(self, stream: Stream, latest: StateAt[State]) -> None:
        self.stream = stream
        self.latest = latest
        self.lock = asyncio.Lock()  # spares one node's commands from conflicting with each other
        self.scheduled: tuple[State, _Times] | None = None
        """The state that our last commit left, and its due times, to spare working them out again."""


class Committer(Generic[State]):
    """The commit path for one type of stream: load, decide, append, fold. Streams are named by their ids."""

    def __init__(
        self,
        stream_type: StreamType[State],
        projections: Iterable[Projection[Any]],
        database: Database,
        reader: StreamReader,
        writer: StreamWriter,
        clock: ShardClock,
    ) -> None:
        self.type = stream_type
        self.on_advance: Callable[[str, Advance[State]], None] = lambda id, advance: None
        self._projections = [projection for projection in projections if projection.source is stream_type]
        self._database = database
        self._reader = reader
        self._writer = writer
        self._clock = clock
        self._cache: OrderedDict[str, _Cached[State]] = OrderedDict()
        self._bulky = WeightedLru[None](_CACHED_BULK_BYTES)

    def cached_count(self) -> int:
        return len(self._cache)

    async def read(self, id: str) -> StateAt[State]:
        """The state as Redis has it now."""
        if id not in self._cache:
            await pacing.reserve()  # by when another request may have loaded it
        if cached := self._cache.get(id):
            self._cache.move_to_end(id)
            return await self._catch_up(id, cached)
        return (await self._load(id)).latest

    async def read_cached(self, id: str) -> StateAt[State]:
        """A state that may be stale: only for what never changes, such as a table's game."""
        return cached.latest if (cached := self._cache.get(id)) else await self.read(id)

    async def at(self, id: str, seq: int) -> StateAt[State]:
        """The state after record `seq`."""
        return await loading.load(self._reader, self.type, self.type.stream(id), seq)

    async def create(
        self, id: str, decide: Callable[[ClockReading], Decision[State] | Refusal]
    ) -> StateAt[State] | None:
        """Starts a stream. None if it exists."""
        stream = self.type.stream(id)
        time = await self._clock.recent(stream.shard)
        for attempt in range(_ATTEMPTS):
            decision = decide(time)
            if isinstance(decision, Refusal):
                raise decision
            commit = self.type.seal(None, GENESIS, decision)
            if attempt == 0:
                usage.charge(size_of(commit) + _NEW_STREAM_BYTES)
            derived = self._derived({}, self.type.scheduled(decision.state), None, decision.state, commit)
            outcome = await self._writer.append(stream, GENESIS, commit, derived)
            if outcome is not Append.STALLED:
                return StateAt(decision.state, commit[-1].public.head) if outcome is Append.DONE else None
            time = await self._clock.read(stream.shard)
        raise Unavailable("every attempt to commit stalled")

    async def commit(
        self,
        id: str,
        decide: Callable[[State, ClockReading], Decision[State] | Refusal],
        idempotency_key: str = "",
    ) -> Committed[State]:
        """Appends what `decide` makes of the latest state, or raises its refusal.

        If a commit has this `idempotency_key` already, nothing happens and that commit is returned.
        """
        cached = self._cache.get(id) or await self._load(id)
        self._cache.move_to_end(id)
        async with cached.lock:
            paced = pacing.pacer.set(None)  # others wait for this lock, so it mustn't wait for its turn
            try:
                outcome = await self._commit(id, cached, decide, idempotency_key)
            finally:
                pacing.pacer.reset(paced)
        # Only now, since an earlier commit may be in the archive, and nobody else must wait for that.
        if isinstance(outcome, Refusal):
            # A repeat may be refused only because it worked before.
            if idempotency_key and (earlier := await self.find_repeat(id, idempotency_key)):
                return earlier
            raise outcome
        return await self._commit_ending_at(id, outcome.seq) if isinstance(outcome, Repeat) else outcome

    async def _commit(
        self,
        id: str,
        cached: _Cached[State],
        decide: Callable[[State, ClockReading], Decision[State] | Refusal],
        idempotency_key: str,
    ) -> Committed[State] | Repeat | Refusal:
        stream = cached.stream
        new_through = None  # a head up to which the key is known to be new
        is_paid = False
        for _ in range(_ATTEMPTS):
            time = await self._clock.recent(stream.shard)
            before = cached.latest
            decision = decide(before.state, time)
            if isinstance(decision, Refusal):
                if (await self._catch_up(id, cached)).head == before.head:
                    return decision
                continue  # the cache was behind
            commit = self.type.seal(before.state, before.head, decision)
            size = size_of(commit)
            if not is_paid:
                usage.charge(size)
                is_paid = True
            was, now = self._schedules(cached, before.state, decision.state)
            derived = self._derived(was, now, before.state, decision.state, commit)
            keys = self.type.idempotency_keys(decision.events)
            unless = "" if new_through is before.head else idempotency_key
            outcome = await self._writer.append(stream, before.head, commit, derived, keys, unless)
            if outcome is Append.ARCHIVED:
                ours = await self._reader.holds(stream, commit[-1].public)
                outcome = Append.DONE if ours else Append.CONFLICT
            match outcome:
                case Append.DONE:
                    if self.type.is_watched:
                        usage.written[stream.name] += size
                    advance = Advance.by(decision, before.head, commit)
                    self._advance(id, cached, advance, size)
                    return Committed(decision.events, advance.after)
                case Repeat():
                    return outcome
                case Append.CONFLICT:
                    metrics.APPEND_CONFLICTS.inc()
                    await self._catch_up(id, cached)
                case Append.STALLED:
                    await self._clock.read(stream.shard)
                case Append.UNINDEXED:
                    await self._catch_up(id, cached)  # the stream itself may be gone too
                    if earlier := await self._repeat(id, idempotency_key):
                        return earlier
                    new_through = before.head
        raise Unavailable(f"this {self.type.name} is too busy")

    async def find_repeat(self, id: str, idempotency_key: str) -> Committed[State] | None:
        """The commit that has this key, in a stream that exists."""
        earlier = await self._repeat(id, idempotency_key)
        return await self._commit_ending_at(id, earlier.seq) if earlier else None

    async def _repeat(self, id: str, idempotency_key: str) -> Repeat | None:
        seq = await repeats.find(
            self._database, self._reader, self.type, self.type.stream(id), idempotency_key
        )
        return Repeat(seq) if seq else None

    async def reschedule(self, id: str, found: StateAt[State]) -> None:
        """Sets the stream's due times from this state, unless it has moved on and so set them itself."""
        derived = Derived(self.type.due_times(found.state))
        await self._writer.rederive(self.type.stream(id), found.head, derived)

    def apply(self, id: str, announcement: Announcement) -> bool:
        """Folds in another process's commit. False if it doesn't follow what is cached."""
        cached = self._cache.get(id)
        if cached is None:
            return False
        if cached.latest.head.hash == announcement.previous:
            self._follow(id, cached, cached.latest, announcement.commit)
        return cached.latest.head.hash == announcement.commit[-1].public.hash

    def _schedules(self, cached: _Cached[State], before: State, after: State) -> tuple[_Times, _Times]:
        """The due times before and after a commit."""
        known = cached.scheduled
        was = known[1] if known and known[0] is before else self.type.scheduled(before)
        now = self.type.scheduled(after)
        cached.scheduled = after, now
        return was, now

    def _derived(
        self, was: _Times, now: _Times, before: State | None, after: State, commit: Commit
    ) -> Derived:
        """What a commit writes besides its records. A lane with nothing due, before or after, is left out."""
        added, removed = changes(self._projections, before, after)
        return Derived(dict.fromkeys(was) | now, added, removed, self.type.archivable_since(commit, after))

    async def _commit_ending_at(self, id: str, seq: int) -> Committed[State]:
        after = await self.at(id, seq)
        [commit] = await self._reader.commits_from(self.type.stream(id), seq, most=1)
        return Committed([self.type.event(after.state, stored) for stored in commit], after, repeated=True)

    async def _load(self, id: str) -> _Cached[State]:
        stream = self.type.stream(id)
        latest = await loading.load(self._reader, self.type, stream)
        if cached := self._cache.get(id):  # another request loaded it meanwhile
            self._advance(id, cached, Advance(latest))
            return cached
        self._cache[id] = cached = _Cached(stream, latest)
        if len(self._cache) > CACHED_STREAMS:
            self._cache.popitem(last=False)
        self._weigh(id, latest.state)
        self.on_advance(id, Advance(latest))
        return cached

    async def _catch_up(self, id: str, cached: _Cached[State]) -> StateAt[State]:
        base = cached.latest
        commits = await self._reader.commits_after(cached.stream, base.head, _CATCH_UP_COMMITS)
        if commits is None or len(commits) == _CATCH_UP_COMMITS:
            try:
                loaded = await loading.load(self._reader, self.type, cached.stream)
            except loading.NotFound:
                self._cache.pop(id, None)
                raise
            if cached.latest is base:  # a failover or a restore can lose it, so even a shorter history wins
                cached.latest = loaded
                self._weigh(id, loaded.state)
                self.on_advance(id, Advance(loaded))
            else:
                self._advance(id, cached, Advance(loaded))
        elif records := list(chain.from_iterable(commits)):
            self._follow(id, cached, base, records)
        return cached.latest

    def _follow(self, id: str, cached: _Cached[State], base: StateAt[State], records: Commit) -> None:
        self._advance(id, cached, Advance.by(self.type.follow(base.state, records), base.head, records))

    def _advance(self, id: str, cached: _Cached[State], advance: Advance[State], size: int = 0) -> None:
        if advance.after.head.seq > cached.latest.head.seq:
            cached.latest = advance.after
            if not 0 < (size or size_of(advance.records)) <= BULKY_BYTES:
                self._weigh(id, advance.after.state)
            self.on_advance(id, advance)

    def _weigh(self, id: str, state: State) -> None:
        """Bulky states have a bound of their own, since a count alone would let them fill the memory."""
        if (bulk := self.type.bulk(state)) > BULKY_BYTES:
            for evicted in self._bulky.put(id, None, bulk):
                self._cache.pop(evicted, None)
