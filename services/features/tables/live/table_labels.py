"""Keeps the labels of a followed table's players at hand, so that an ordinary move looks nothing up."""

from collections.abc import Iterable, Sequence
from time import monotonic

from engine.table import Table, naming
from engine.table.labels import NO_LABELS, Labels
from services.features.accounts import labels
from services.features.accounts.labels import LabelCache
from services.platform.commit.cache import Advance
from services.platform.context import Context

_RETRY_S = 5.0  # until a label whose shard was down is asked for again
_MOST_REMEMBERED = 200


class TableLabels:
    __slots__ = ("_cache", "_generation", "_retry_at_s", "_unread", "latest", "seen")

    def __init__(self, context: Context) -> None:
        self.latest = NO_LABELS
        self.seen: dict[str, None] = {}
        """The ids of the latest people who have appeared at the table, whether or not they have left."""
        self._cache = context.shared(LabelCache)
        self._generation = -1
        self._unread: Sequence[str] = ()
        self._retry_at_s = 0.0

    def cover(self, before: Table, advances: Sequence[Advance[Table]]) -> bool:
        """Whether `latest` will do for these commits, once updated from the node's cache."""
        if self._generation == self._cache.generation and not self._is_retry_due():
            for advance in advances:
                if not (advance.events and naming.ARRIVALS.isdisjoint(map(type, advance.events))):
                    break
            else:
                return True
        self.note(people := _people(before, advances))
        found, missing = self._cache.at_hand(people)
        if not missing:
            self.latest, self._generation, self._unread = Labels(found), self._cache.generation, ()
        return not missing

    async def read(self, before: Table, advances: Sequence[Advance[Table]]) -> None:
        """Reads the labels for these commits. Where a shard is down, the label from before stays."""
        generation, known = self._cache.generation, self.latest.by_id
        found, self._unread = await self._cache.read(_people(before, advances))
        self.latest = Labels(found | {id: known.get(id) or labels.unread(id) for id in self._unread})
        self._generation, self._retry_at_s = generation, monotonic() + _RETRY_S

    def note(self, people: Iterable[str]) -> None:
        for id in people:
            self.seen.pop(id, None)
            self.seen[id] = None
        while len(self.seen) > _MOST_REMEMBERED:
            del self.seen[next(iter(self.seen))]

    def _is_retry_due(self) -> bool:
        return bool(self._unread) and monotonic() >= self._retry_at_s


def _people(before: Table, advances: Sequence[Advance[Table]]) -> set[str]:
    ids = naming.people_at(before) | naming.people_at(advances[-1].after.state)
    return ids.union(*(naming.arrivals(advance.events) for advance in advances))
