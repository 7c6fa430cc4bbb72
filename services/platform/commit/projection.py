"""What a commit writes besides its records: changes to read models, and messages for workers."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple

from engine.messages import Decision, Event
from events.log.record import Commit
from events.store.indexes import OUTBOX, IndexEntry
from services.platform.commit import outbox
from services.platform.commit.stream_type import State, StreamType


class IndexChanges(NamedTuple):
    added: Collection[IndexEntry] = ()
    removed: Collection[IndexEntry] = ()

    @staticmethod
    def between(before: set[IndexEntry], after: set[IndexEntry]) -> "IndexChanges":
        return IndexChanges(added=after - before, removed=before - after)


NO_CHANGES = IndexChanges()


@dataclass(frozen=True, kw_only=True)
class Projection(Generic[State]):
    """A read model, held in indexes that are written in the same step as each commit."""

    source: StreamType[State]
    families: tuple[str, ...]
    """The names of its indexes, up to their first colon."""
    changes: Callable[[State | None, State], IndexChanges]
    """What a commit changes, given the states before and after it."""
    stream_id: Callable[[IndexEntry], str]
    """The id of the stream that an entry came from. It must not raise, whatever the entry holds."""

    def on_commit(self, before: State | None, decision: Decision[State], _: Commit) -> IndexChanges:
        return self.changes(before, decision.state)


@dataclass(frozen=True, kw_only=True)
class Outbox(Generic[State]):
    """Messages that are stored in the same step as the commit that causes them, until a routine takes them.

    They wait in the index `outbox:NAME` of the commit's shard. Neither `rebuild` nor a backup restores them.
    """

    source: StreamType[State]
    name: str
    causes: frozenset[type[Event]]
    messages: Callable[[State, Decision[State], Commit], Iterable[str]]
    """The messages of a commit that has one of the `causes`, given the state before it, if there was one."""

    @property
    def index(self) -> str:
        return f"{OUTBOX}:{self.name}"

    def on_commit(self, before: State | None, decision: Decision[State], commit: Commit) -> IndexChanges:
        if self.causes.isdisjoint(map(type, decision.events)):
            return NO_CHANGES
        messages = self.messages(before or decision.state, decision, commit)
        return IndexChanges([IndexEntry(self.index, one) for one in messages])


IndexWriter = Projection[State] | Outbox[State]


def changes(
    writers: Iterable[IndexWriter[State]], before: State | None, decision: Decision[State], commit: Commit
) -> IndexChanges:
    """The index entries that a commit adds and removes: for all these, and in the journal's outbox."""
    total = IndexChanges(noted) if (noted := outbox.noted(before, decision, commit)) else NO_CHANGES
    for writer in writers:
        if (own := writer.on_commit(before, decision, commit)) is not NO_CHANGES:
            total = IndexChanges((*total.added, *own.added), (*total.removed, *own.removed))
    return total
