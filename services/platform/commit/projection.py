"""The contract of a read model."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple

from engine.messages import Decision
from events.log.record import Commit
from events.store.indexes import IndexEntry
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


def changes(
    projections: Iterable[Projection[State]], before: State | None, decision: Decision[State], commit: Commit
) -> IndexChanges:
    """The index entries that a commit adds and removes: in all these projections, and in the outbox."""
    total = IndexChanges(noted) if (noted := outbox.noted(before, decision, commit)) else NO_CHANGES
    for projection in projections:
        if (own := projection.changes(before, decision.state)) is not NO_CHANGES:
            total = IndexChanges((*total.added, *own.added), (*total.removed, *own.removed))
    return total
