"""What the commit path needs to know about a kind of stream, and the pure steps built on that."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec import Struct

from engine.messages import Decision, Due, Event, Lane
from events.keys import Stream
from events.record import Head, Kept, Unsealed, chained
from events.store import Commit, Derived, Listing
from services.journal import codec

State = TypeVar("State")


class Folded(Struct, Generic[State], frozen=True):
    """A stream's state after the record `head`."""

    state: State
    head: Head


@dataclass(frozen=True, kw_only=True)
class Kind(Generic[State]):
    name: str
    beginnings: frozenset[str]
    """The types of record at which folding can begin. Only these change the vocabulary."""
    vocabulary: Callable[[State | None], codec.Vocabulary]
    evolve: Callable[[State | None, Event], State]
    time_of: Callable[[State], int]
    lanes: tuple[Lane, ...]
    due: Callable[[State], Iterable[Due]]
    keeper: Callable[[State | None, State, Event], tuple[str, int]]
    """From the states around a commit: who may see an event's secret, and after which game anyone may."""
    receipts: Callable[[Sequence[Event]], Sequence[str]]
    listings: Callable[[State | None, State], tuple[Sequence[Listing], Sequence[Listing]]]
    """The index entries that a commit adds, and those that it removes."""

    def stream(self, id: str) -> Stream:
        return Stream.named(f"{self.name}:{id}")

    def event(self, state: State | None, kept: Kept) -> Event:
        return codec.read(self.vocabulary(state), kept.public, kept.secret)

    def fold(self, state: State | None, records: Sequence[Kept]) -> Folded[State]:
        words, evolve = self.vocabulary(state), self.evolve
        for kept in records:
            state = evolve(state, codec.read(words, kept.public, kept.secret))
            if kept.public.type in self.beginnings:
                words = self.vocabulary(state)
        if state is None:
            raise ValueError("there is nothing to fold")
        return Folded(state, records[-1].public.head)

    def seal(self, before: State | None, head: Head, decision: Decision[State]) -> Commit:
        drafts = []
        for event in decision.events:
            data, secret = codec.parts(event)
            if secret:
                owner, opens_after = self.keeper(before, decision.state, event)
                drafts.append(Unsealed(event.TYPE, data, secret, owner, opens_after))
            else:
                drafts.append(Unsealed(event.TYPE, data))
        return chained(head, self.time_of(decision.state), drafts)

    def dues(self, state: State) -> dict[str, int | None]:
        dues: dict[str, int | None] = dict.fromkeys(self.lanes)
        for due in self.due(state):
            dues[due.lane] = due.at
        return dues

    def derived(self, before: State | None, after: State) -> Derived:
        """What a commit changes. A lane with nothing due, before or after, is left alone."""
        dues: dict[str, int | None] = {}
        for due in self.due(before) if before else ():
            dues[due.lane] = None
        for due in self.due(after):
            dues[due.lane] = due.at
        return Derived(dues, *self.listings(before, after))
