"""A least-recently-used cache."""

from collections import OrderedDict
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Lru(Generic[Key, Value]):
    """Evicts the entries that were used longest ago, once their weights add up to more than `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[Key, tuple[Value, int]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: Key) -> Value | None:
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: Key, value: Value, weight: int = 1) -> list[Key]:
        """Returns the keys that were evicted to make room."""
        self.remove(key)
        self._entries[key] = value, weight
        self._room -= weight
        evicted = []
        while self._room < 0 and len(self._entries) > 1:
            evicted.append(next(iter(self._entries)))
            self.remove(evicted[-1])
        return evicted

    def remove(self, key: Key) -> None:
        if entry := self._entries.pop(key, None):
            self._room += entry[1]
