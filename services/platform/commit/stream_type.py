"""What the commit path needs to know about a type of stream, and the pure steps built on that."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec import Struct

from engine.messages import MAX_INTEGER, Decision, Due, Event, Lane, Malformed, Order, Refusal
from engine.table import Inputs
from events.log.record import Commit, Head, Record, StoredRecord, Unsealed, chained
from events.redis.keys import Stream
from services.platform.commit import codec

State = TypeVar("State")

BULKY_BYTES = 4096
"""A state whose `bulk` exceeds this is costly to cache and to show."""


class StateAt(Struct, Generic[State], frozen=True):
    """A stream's state after the record `head`."""

    state: State
    head: Head


def _takes_no_orders(*_: object) -> Refusal:
    return Malformed("unknown_command", "This stream takes no commands.")


@dataclass(frozen=True, kw_only=True)
class StreamType(Generic[State]):
    """One kind of stream, such as tables or wallets: its rules, and how its events are stored."""

    name: str
    beginnings: frozenset[str]
    """The record types that hold a snapshot, where folding can begin. Only these change the vocabulary."""
    vocabulary: Callable[[State | None], codec.Vocabulary]
    decide: Callable[[State, Order, Inputs], Decision[State] | Refusal] = _takes_no_orders
    evolve: Callable[[State | None, Event], State]
    time_of: Callable[[State], int]
    lanes: tuple[Lane, ...] = ()
    due: Callable[[State], Iterable[Due]] = lambda state: ()
    secret_policy: Callable[[State | None, State, Event], tuple[str, int]] = lambda *_: ("", MAX_INTEGER)
    """Who may see an event's secret, and after which game anyone may, given the states around its commit."""
    idempotency_keys: Callable[[Sequence[Event]], Sequence[str]] = lambda events: ()
    """The keys by which a repeat of a commit is recognised."""
    is_finished: Callable[[State], bool] = lambda state: False
    """Whether a stream waits for nothing, so that all of it can be archived. A commit brings it back."""
    lingers_ms: Callable[[State], int] = lambda state: 0
    """How long after its last commit workers leave a finished stream in Redis, in case it is used again."""
    ends_finished_play: Callable[[Record], bool] = lambda record: True
    """Whether this snapshot record follows finished play, so that the records before it can be archived."""
    peers: Callable[[Sequence[Event]], Iterable[str]] = lambda events: ()
    """The other streams that a commit names. `rebuild` uses them to find archived streams that Redis lost."""
    bulk: Callable[[State], int] = lambda state: 0
    """The size, as JSON, of those parts of a state that its users can make large."""
    most_behind: int = 64
    """How many commits behind a cached state may be, before loading it afresh is cheaper than catching up."""
    is_watched: bool = False
    """Whether the operator is shown which of these streams grow fastest."""

    def stream(self, id: str) -> Stream:
        return Stream.named(f"{self.name}:{id}")

    def event(self, state: State | None, stored: StoredRecord) -> Event:
        return codec.read(self.vocabulary(state), stored.public, stored.secret)

    def fold(self, state: State | None, records: Sequence[StoredRecord]) -> StateAt[State]:
        vocabulary, evolve = self.vocabulary(state), self.evolve
        for stored in records:
            state = evolve(state, codec.read(vocabulary, stored.public, stored.secret))
            if stored.public.type in self.beginnings:
                vocabulary = self.vocabulary(state)
        if state is None:
            raise ValueError("there is nothing to fold")
        return StateAt(state, records[-1].public.head)

    def follow(self, state: State, records: Sequence[StoredRecord]) -> Decision[State]:
        """Folds in records that another process committed. Returns their events and states."""
        events, befores = [], []
        for stored in records:
            befores.append(state)
            events.append(event := self.event(state, stored))
            state = self.evolve(state, event)
        return Decision(events, state, befores)

    def seal(self, before: State | None, head: Head, decision: Decision[State]) -> Commit:
        """Turns a decision's events into sealed and hashed records that follow `head`."""
        drafts = []
        for event in decision.events:
            data, secret = codec.parts(event)
            if secret:
                owner, opens_after = self.secret_policy(before, decision.state, event)
                drafts.append(Unsealed(event.TYPE, data, secret, owner, opens_after))
            else:
                drafts.append(Unsealed(event.TYPE, data))
        return chained(head, self.time_of(decision.state), drafts)

    def may_cut_before(self, commit: Commit) -> bool:
        """Whether all before this commit may be archived: it is a snapshot that follows finished play."""
        for stored in commit:
            if stored.public.type in self.beginnings and stored.public.seq > 1:
                return self.ends_finished_play(stored.public)
        return False

    def archivable_since(self, commit: Commit, after: State) -> int | None:
        """From when this commit lets records go to the archive, or None if it doesn't."""
        if self.may_cut_before(commit):
            return commit[0].public.at
        return commit[0].public.at + self.lingers_ms(after) if self.is_finished(after) else None

    def due_times(self, state: State) -> dict[str, int | None]:
        """Each lane's due time, or None where nothing is due."""
        return {**dict.fromkeys(self.lanes), **{due.lane: due.at for due in self.due(state)}}
