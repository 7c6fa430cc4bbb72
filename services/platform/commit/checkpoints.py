"""States from the middle of long games, so that reading one again needn't fold it from its start.

They are keyed by a record's hash, which names one history, so none can go stale. They live only in memory.
"""

from typing import Any

from events.store.lru import Lru
from services.platform.commit.stream_type import State, StateAt, StreamType

_MOST_BYTES = 8_000_000  # measured as JSON; the objects take about five times as much memory
_PLAIN_STATE_BYTES = 2000
_EVERY = 128  # records between checkpoints

_states = Lru[str, StateAt[Any]](_MOST_BYTES)

after = _states.get
"""The cached state after the record with this hash, or None."""


def keep(stream_type: StreamType[State], found: StateAt[State]) -> None:
    _states.put(found.head.hash, found, _PLAIN_STATE_BYTES + stream_type.bulk(found.state))


def offer(stream_type: StreamType[State], found: StateAt[State]) -> None:
    """Keeps this state if its record number is a multiple of 128, so that a long fold leaves a few."""
    if found.head.seq % _EVERY == 0:
        keep(stream_type, found)
