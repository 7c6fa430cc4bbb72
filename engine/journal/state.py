"""The journal at one moment, and how entries are added to it."""

from collections.abc import Sequence
from functools import reduce

from msgspec import Struct
from msgspec.structs import replace

from engine.journal import tree
from engine.journal.entries import Entry, RestoreEntry
from engine.journal.events import VERSIONS, EntryAdded, JournalRestated, Rewind
from engine.journal.tree import TILE_HEIGHT, TILE_WIDTH
from engine.messages import Decision, Event, Refusal, UnknownVersion


class Journal(Struct, frozen=True):
    """The state that the journal's events fold into. It holds only the right edge of the Merkle tree."""

    origin: str
    at: int
    size: int = 0
    subtrees: tuple[bytes, ...] = ()
    """The roots of the full subtrees at the latest snapshot."""
    completed: tuple[str, ...] = ()
    """The `completed` of the latest snapshot."""
    leaves: tuple[bytes, ...] = ()
    """The hashes of the leaves since the latest snapshot."""
    restores: tuple[Rewind, ...] = ()

    @property
    def room(self) -> int:
        """How many more entries the next commit can take."""
        return TILE_WIDTH - len(self.leaves)

    def root(self) -> bytes:
        return tree.joined([*self.subtrees, *tree.grown([], 0, self.leaves)])


def create(origin: str, now: int) -> Decision[Journal]:
    return _decision(None, [JournalRestated(origin, VERSIONS[-1], now, size=0)])


def add(journal: Journal, size: int, entries: Sequence[Entry], now: int) -> Decision[Journal] | Refusal:
    """Adds entries that are known to be missing from the first `size`. They must fit the journal's `room`."""
    if journal.size != size or len(entries) > journal.room:
        return Refusal("nothing_due", "The journal has changed since these entries were chosen.")
    at = max(now, journal.at)
    added = _decision(
        journal, [EntryAdded(at, replace(one, position=size + place)) for place, one in enumerate(entries)]
    )
    if added.state.room:
        return added
    snapshot = restated(added.state)
    return Decision([*added.events, snapshot], evolve(added.state, snapshot))


def restated(journal: Journal) -> JournalRestated:
    """The snapshot of a journal whose latest tile is full."""
    tiles, [root] = journal.size // TILE_WIDTH, tree.grown([], 0, journal.leaves)
    completed, width = [root], TILE_WIDTH
    while tiles % width == 0:  # the tile at the level above is full too
        completed.append(tree.joined([*journal.subtrees[-TILE_HEIGHT * len(completed) :], root]))
        width *= TILE_WIDTH
    return JournalRestated(
        origin=journal.origin,
        version=VERSIONS[-1],
        at=journal.at,
        size=journal.size,
        subtrees=tuple(map(bytes.hex, tree.grown(journal.subtrees, tiles - 1, [root]))),
        completed=tuple(map(bytes.hex, completed)),
        restores=journal.restores,
    )


def evolve(journal: Journal | None, event: Event) -> Journal:
    match event:
        case EntryAdded(at, entry) if journal:
            if type(entry) is RestoreEntry:
                journal = replace(journal, restores=(*journal.restores, Rewind(entry.at, entry.kept)))
            return replace(
                journal, at=at, size=journal.size + 1, leaves=(*journal.leaves, tree.leaf(entry.hash))
            )
        case JournalRestated() if event.version not in VERSIONS:
            raise UnknownVersion(f"journal version {event.version} is unknown to this version of Croupier")
        case JournalRestated(origin, _, at, size, subtrees, completed, restores):
            return Journal(origin, at, size, tuple(map(bytes.fromhex, subtrees)), completed, (), restores)
    raise ValueError(f"{event.TYPE} can't happen to the journal here")


def _decision(journal: Journal | None, events: list[Event]) -> Decision[Journal]:
    return Decision(events, reduce(evolve, events[1:], evolve(journal, events[0])))
