"""A process's cache of folded states, for streams of one type."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import Generic

from msgspec import Struct

from engine.messages import Decision, Event
from events.log.record import Head, StoredRecord
from events.redis.keys import Stream
from events.store import pacing
from events.store.lru import Lru
from events.store.pubsub import PublishedCommit
from events.store.reader import StreamReader
from services.platform.commit import loading
from services.platform.commit.stream_type import BULKY_BYTES, State, StateAt, StreamType
from services.platform.errors import NotFound

CACHED_STREAMS = 20_000
_CACHED_BULK_BYTES = 6_000_000  # measured as JSON; the objects take about eight times as much memory


class Advance(Struct, Generic[State], frozen=True):
    """A change to a cached state: `records` were added after the hash `previous`.

    Both are empty after a reload, and may be if the stream has no listener.
    """

    after: StateAt[State]
    previous: str = ""
    records: Sequence[StoredRecord] = ()
    events: Sequence[Event] = ()
    befores: Sequence[State] = ()
    """The state before each of the events."""
    due_lanes: Collection[str] | None = None
    """The lanes in which the new state has work due, if that is known."""

    @staticmethod
    def by(
        decision: Decision[State],
        previous: Head,
        records: Sequence[StoredRecord],
        due_lanes: Collection[str] | None = None,
    ) -> "Advance[State]":
        after = StateAt(decision.state, records[-1].public.head)
        return Advance(after, previous.hash, records, decision.events, decision.befores, due_lanes)


class Cached(Struct, Generic[State]):
    """A stream's `latest` known state. The `mutex` keeps this process's commands from conflicting."""

    stream: Stream
    latest: StateAt[State]
    mutex: pacing.Mutex
    due_lanes: Collection[str] | None = None
    is_bulky: bool = False
    is_in_redis: bool = False
    """True if the latest catch-up showed that the stream isn't wholly archived."""


class StateCache(Generic[State]):
    """States by their streams' ids. Another process may have appended since, so any of them may be stale."""

    def __init__(self, stream_type: StreamType[State], reader: StreamReader) -> None:
        self.listeners: dict[str, Callable[[Advance[State]], None]] = {}
        """By a stream's name: a callback for each change to its cached state."""
        self._type = stream_type
        self._reader = reader
        self._entries = Lru[str, Cached[State]](CACHED_STREAMS)
        self._bulky = Lru[str, None](_CACHED_BULK_BYTES)
        self.get = self._entries.get

    def __len__(self) -> int:
        return len(self._entries)

    async def read(self, id: str) -> StateAt[State]:
        """The state as Redis has it now. If it is large, and so costly to use, the caller is paced."""
        if not self.get(id):
            await pacing.reserve()  # another request may load it during this wait
        if cached := self.get(id):
            await self.catch_up(cached)
        cached = cached or await self.load(id)
        if cached.is_bulky:
            await pacing.pace()
        return cached.latest

    async def load(self, id: str) -> Cached[State]:
        stream = self._type.stream(id)
        latest = await loading.load(self._reader, self._type, stream)
        if cached := self.get(id):  # another request loaded it meanwhile
            self.advance(cached, Advance(latest))
        else:
            self._entries.put(id, cached := Cached(stream, latest, pacing.Mutex()))
            self._replace(cached, Advance(latest))
        return cached

    async def catch_up(self, cached: Cached[State]) -> StateAt[State]:
        """Folds in whatever other processes have appended, and returns the new state."""
        base = cached.latest
        later = await self._reader.commits_after(cached.stream, base.head, self._type.most_behind)
        commits, cached.is_in_redis = later or ([], False)
        if later is None or len(commits) == self._type.most_behind:
            await self._reload(cached, base)
        elif records := list(chain.from_iterable(commits)):
            self._follow(cached, base, records)
        return cached.latest

    def apply(self, id: str, announcement: PublishedCommit) -> bool:
        """Folds in another process's commit. Returns False if it doesn't follow the cached state."""
        if (cached := self.get(id)) is None:
            return False
        if cached.latest.head.hash == announcement.previous:
            self._follow(cached, cached.latest, announcement.commit)
        return cached.latest.head.hash == announcement.commit[-1].public.hash

    def advance(self, cached: Cached[State], advance: Advance[State]) -> None:
        """Moves a cached state forward, unless another task has already moved it as far."""
        if advance.after.head.seq > cached.latest.head.seq:
            self._replace(cached, advance)

    async def _reload(self, cached: Cached[State], base: StateAt[State]) -> None:
        try:
            loaded = await loading.load(self._reader, self._type, cached.stream)
        except NotFound:
            self._entries.remove(cached.stream.id)
            raise
        # Accept even a shorter history, since a failover or restore can lose records.
        if cached.latest is base:
            self._replace(cached, Advance(loaded))
        else:
            self.advance(cached, Advance(loaded))

    def _follow(self, cached: Cached[State], base: StateAt[State], records: Sequence[StoredRecord]) -> None:
        if cached.stream.name in self.listeners:
            self.advance(cached, Advance.by(self._type.follow(base.state, records), base.head, records))
        else:  # nobody needs the events or the states between them, and it is quicker not to keep them
            self.advance(cached, Advance(self._type.fold(base.state, records)))

    def _replace(self, cached: Cached[State], advance: Advance[State]) -> None:
        cached.latest, cached.due_lanes = advance.after, advance.due_lanes
        bulk = self._type.bulk(advance.after.state)
        cached.is_bulky = bulk > BULKY_BYTES
        if cached.is_bulky:  # large states have their own bound, since 20,000 of them would fill the memory
            for evicted in self._bulky.put(cached.stream.id, None, bulk):
                self._entries.remove(evicted)
        if listener := self.listeners.get(cached.stream.name):
            listener(advance)
