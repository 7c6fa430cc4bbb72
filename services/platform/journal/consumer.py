"""The contract of a consumer: a read model derived from the journal, which knows how far it has read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from engine.journal.entries import Entry
from events.log.record import GENESIS, Head
from events.redis.keys import Shard
from services.platform.journal.reading import LostEntries, Step
from services.platform.telemetry.survey import SetAside

Value = TypeVar("Value")

_SET_ASIDE_KEPT = 20
_LONGEST_REASON = 300


@dataclass(frozen=True, kw_only=True)
class Consumer(Generic[Value]):
    """Folds the journal's entries into the fields of one Redis hash. Its functions must be pure."""

    name: str
    """Also the name of its hash, and of its lane of due work."""
    shard: Shard
    version: int
    """Raise it whenever `apply` changes, so that workers go through the whole journal again."""
    reads: Callable[[Entry], Iterable[str]]
    """The fields that `apply` needs for an entry. It must not raise, nor name the empty field."""
    apply: Callable[[Entry, Mapping[str, Value]], Mapping[str, Value]]
    """The fields that an entry changes. If this raises, the entry is set aside."""
    encode: Callable[[Value], bytes]
    decode: Callable[[bytes], Value]
    retroactive: tuple[type, ...] = ()
    """Types of entry that change what earlier ones mean. Each causes a replay, which applies these first.

    Applying one twice must do no harm.
    """
    waits_for_backfill: bool = True
    """Whether a replay waits until the journal holds the games of earlier releases."""
    boards: str = ""
    """A family of sorted sets. With one, the field `BOARD:MEMBER` is ranked in `FAMILY:BOARD` by `score`."""
    score: Callable[[Value], int | None] = lambda value: None

    @property
    def key_types(self) -> dict[str, str]:
        """The Redis type of each family of its keys."""
        return {self.name: "hash"} | ({self.boards: "zset"} if self.boards else {})


class Progress(Struct, frozen=True):
    """The last record that a consumer has read, and what it has set aside."""

    version: int
    head: Head = GENESIS
    set_aside: int = 0
    latest_set_aside: tuple[SetAside, ...] = ()


class Pass(Generic[Value]):
    """A consumer's work in memory. `values` has at least the fields that the coming entries need."""

    def __init__(self, consumer: Consumer[Value], progress: Progress, values: dict[str, Value]) -> None:
        self.consumer = consumer
        self.progress = progress
        self.values = values
        self.changed: set[str] = set()
        self.newly_set_aside: list[SetAside] = []

    def take(self, step: Step) -> Mapping[str, Value]:
        """Applies a step, or sets it aside. Returns the fields that it changed."""
        changes: Mapping[str, Value] = {}
        if isinstance(step.found, LostEntries):
            self._set_aside(*step.found)
        elif step.found:
            try:
                changes = self.consumer.apply(step.found, self.values)
            except Exception as error:  # one bad entry must not stop all that follow it
                self._set_aside(range(step.found.position, step.found.position + 1), repr(error))
        self.values.update(changes)
        self.changed.update(changes)
        return changes

    def reach(self, head: Head) -> None:
        self.progress = replace(self.progress, head=head)

    def _set_aside(self, positions: range, reason: str) -> None:
        was, note = self.progress, SetAside(positions.start, len(positions), reason[:_LONGEST_REASON])
        self.newly_set_aside.append(note)
        latest = (*was.latest_set_aside, note)[-_SET_ASIDE_KEPT:]
        self.progress = replace(was, set_aside=was.set_aside + len(positions), latest_set_aside=latest)
