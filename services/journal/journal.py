"""Commits to streams of one kind, through a cache of their folded states."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Generic

from msgspec import Struct

from engine.messages import Decision, Event, Refusal
from events.feed import Announcement
from events.keys import Stream
from events.link import Unavailable
from events.pulse import Pulse, Reading
from events.record import GENESIS, Kept
from events.store import Append, Derived, Repeat, Store
from services import metrics
from services.journal import reading
from services.journal.kind import Folded, Kind, State

CACHED_STREAMS = 20_000
_ATTEMPTS = 50  # a conflict means that someone else got on, so only a very busy stream needs many
_CATCH_UP_COMMITS = 256  # any further behind, and loading afresh is cheaper


class Committed(Struct, Generic[State], frozen=True):
    """A commit's events and the state just after it. If `repeated`, an earlier request made it."""

    events: Sequence[Event]
    folded: Folded[State]
    repeated: bool = False


class Advance(Struct, Generic[State], frozen=True):
    """The cache moved on: by `records` from the hash `previous`, or with neither by a fresh load."""

    folded: Folded[State]
    previous: str = ""
    records: Sequence[Kept] = ()


class _Cached(Generic[State]):
    __slots__ = ("folded", "lock", "stream")

    def __init__(self, stream: Stream, folded: Folded[State]) -> None:
        self.stream = stream
        self.folded = folded
        self.lock = asyncio.Lock()  # spares one node's commands from conflicting with each other


class Journal(Generic[State]):
    def __init__(self, kind: Kind[State], store: Store, pulse: Pulse) -> None:
        self.kind = kind
        self.on_advance: Callable[[str, Advance[State]], None] = lambda id, advance: None
        self._store = store
        self._pulse = pulse
        self._cache: OrderedDict[str, _Cached[State]] = OrderedDict()

    async def read(self, id: str) -> Folded[State]:
        """The state as Redis has it now."""
        if cached := self._cache.get(id):
            self._cache.move_to_end(id)
            return await self._catch_up(id, cached)
        return (await self._load(id)).folded

    async def glance(self, id: str) -> Folded[State]:
        """A state that may be stale: only for what never changes, such as a table's game."""
        return (self._cache.get(id) or await self._load(id)).folded

    async def at(self, id: str, seq: int) -> Folded[State]:
        return await reading.load(self._store, self.kind, self.kind.stream(id), seq)

    async def create(
        self, id: str, decide: Callable[[Reading], Decision[State] | Refusal]
    ) -> Folded[State] | None:
        """Starts a stream. None if it exists."""
        stream = self.kind.stream(id)
        time = await self._pulse.recent(stream.shard)
        for _ in range(_ATTEMPTS):
            decision = decide(time)
            if isinstance(decision, Refusal):
                raise decision
            commit = self.kind.seal(None, GENESIS, decision)
            outcome = await self._store.append(
                stream, GENESIS, commit, self.kind.derived(None, decision.state)
            )
            if outcome is not Append.STALLED:
                return Folded(decision.state, commit[-1].public.head) if outcome is Append.DONE else None
            time = await self._pulse.take(stream.shard)
        raise Unavailable("every attempt to commit stalled")

    async def commit(
        self, id: str, decide: Callable[[State, Reading], Decision[State] | Refusal], once: str = ""
    ) -> Committed[State]:
        """Appends what `decide` makes of the latest state, or raises its refusal.

        If the stream has a receipt for `once`, nothing happens and the earlier commit is returned.
        """
        cached = self._cache.get(id) or await self._load(id)
        stream = cached.stream
        self._cache.move_to_end(id)
        async with cached.lock:
            for _ in range(_ATTEMPTS):
                time = await self._pulse.recent(stream.shard)
                before = cached.folded
                decision = decide(before.state, time)
                if isinstance(decision, Refusal):
                    # The cache may be behind, and a repeat may be refused only because it worked before.
                    latest = await self._catch_up(id, cached)
                    if once and (earlier := await self.recall(id, once)):
                        return earlier
                    if latest.head == before.head:
                        raise decision
                    continue
                commit = self.kind.seal(before.state, before.head, decision)
                derived = self.kind.derived(before.state, decision.state)
                receipts = self.kind.receipts(decision.events)
                match await self._store.append(stream, before.head, commit, derived, receipts, once):
                    case Append.DONE:
                        after = Folded(decision.state, commit[-1].public.head)
                        self._advance(id, cached, Advance(after, before.head.hash, commit))
                        return Committed(decision.events, after)
                    case Repeat(seq):
                        return await self._commit_ending_at(id, seq)
                    case Append.CONFLICT:
                        metrics.APPEND_CONFLICTS.inc()
                        await self._catch_up(id, cached)
                    case Append.STALLED:
                        await self._pulse.take(stream.shard)
                    case Append.UNINDEXED:
                        await self._catch_up(id, cached)  # the stream itself may be gone too
                        await reading.restore_receipts(self._store, self.kind, stream)
        raise Unavailable(f"this {self.kind.name} is too busy")

    async def recall(self, id: str, once: str) -> Committed[State] | None:
        """The commit that has this receipt, in a stream that exists."""
        stream = self.kind.stream(id)
        found = await self._store.receipt(stream, once)
        if found is Append.UNINDEXED:
            await reading.restore_receipts(self._store, self.kind, stream)
            found = await self._store.receipt(stream, once)
        return await self._commit_ending_at(id, found.seq) if isinstance(found, Repeat) else None

    async def reschedule(self, id: str, folded: Folded[State]) -> None:
        """Sets the stream's due times from this state, unless it has moved on and so set them itself."""
        await self._store.rederive(self.kind.stream(id), folded.head, Derived(self.kind.dues(folded.state)))

    def hear(self, id: str, announcement: Announcement) -> bool:
        """Folds in another process's commit. False if it doesn't follow what is cached."""
        cached = self._cache.get(id)
        if cached is None:
            return False
        if cached.folded.head.hash == announcement.previous:
            folded = self.kind.fold(cached.folded.state, announcement.commit)
            self._advance(id, cached, Advance(folded, announcement.previous, announcement.commit))
        return cached.folded.head.hash == announcement.commit[-1].public.hash

    async def _commit_ending_at(self, id: str, seq: int) -> Committed[State]:
        folded = await self.at(id, seq)
        [commit] = await self._store.commits_from(self.kind.stream(id), seq, most=1)
        return Committed([self.kind.event(folded.state, kept) for kept in commit], folded, repeated=True)

    async def _load(self, id: str) -> _Cached[State]:
        stream = self.kind.stream(id)
        folded = await reading.load(self._store, self.kind, stream)
        if cached := self._cache.get(id):  # another request loaded it meanwhile
            self._advance(id, cached, Advance(folded))
            return cached
        self._cache[id] = cached = _Cached(stream, folded)
        if len(self._cache) > CACHED_STREAMS:
            self._cache.popitem(last=False)
        self.on_advance(id, Advance(folded))
        return cached

    async def _catch_up(self, id: str, cached: _Cached[State]) -> Folded[State]:
        base = cached.folded
        commits = await self._store.commits_from(cached.stream, base.head.seq, _CATCH_UP_COMMITS)
        if not commits or commits[0][-1].public.hash != base.head.hash:
            # A failover or a restore has lost what was cached, so even a shorter history replaces it.
            try:
                cached.folded = await reading.load(self._store, self.kind, cached.stream)
            except reading.NotFound:
                self._cache.pop(id, None)
                raise
            self.on_advance(id, Advance(cached.folded))
        elif len(commits) == _CATCH_UP_COMMITS:
            self._advance(id, cached, Advance(await reading.load(self._store, self.kind, cached.stream)))
        elif records := list(chain.from_iterable(commits[1:])):
            self._advance(id, cached, Advance(self.kind.fold(base.state, records), base.head.hash, records))
        return cached.folded

    def _advance(self, id: str, cached: _Cached[State], advance: Advance[State]) -> None:
        if advance.folded.head.seq > cached.folded.head.seq:
            cached.folded = advance.folded
            self.on_advance(id, advance)
