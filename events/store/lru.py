"""A cache that is bounded by the weight of what it holds."""

from collections import OrderedDict
from typing import Generic, TypeVar

Value = TypeVar("Value")


class WeightedLru(Generic[Value]):
    def __init__(self, most_weight: int) -> None:
        self._room = most_weight
        self._entries: OrderedDict[str, tuple[Value, int]] = OrderedDict()

    def get(self, key: str) -> Value | None:
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: str, value: Value, weight: int) -> list[str]:
        """Gives the keys that were evicted to make room."""
        if replaced := self._entries.pop(key, None):
            self._room += replaced[1]
        self._entries[key] = value, weight
        self._room -= weight
        evicted = []
        while self._room < 0 and len(self._entries) > 1:
            oldest, (_, freed) = self._entries.popitem(last=False)
            self._room += freed
            evicted.append(oldest)
        return evicted
