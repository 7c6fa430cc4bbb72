"""The records of the journal's own stream.

It is a snapshot and then 256 entries, again and again. So an entry's position gives its
record's number, and the entries between two snapshots are one tile of the Merkle tree.
"""

from msgspec import Struct

from engine.journal.entries import Entry
from engine.journal.tree import TILE_WIDTH
from engine.messages import Event

VERSIONS: tuple[int, ...] = (1,)
"""The versions of the journal's format."""


class Rewind(Struct, frozen=True):
    """A restore from a backup: when it was made, and how many entries it `kept`. It undid any after those."""

    at: int
    kept: int


class JournalRestated(Event, frozen=True):
    """A snapshot of the journal. One is record 1, and another follows every 256th entry."""

    origin: str
    """The journal's name in its checkpoints. It is random, so that no two services share one."""
    version: int
    at: int
    size: int
    """How many entries come before it."""
    subtrees: tuple[str, ...] = ()
    """The roots of the Merkle tree's full subtrees, largest first, in hex."""
    completed: tuple[str, ...] = ()
    """The hashes that the latest 256 entries added to the tiles of level 1, level 2 and so on, in hex."""
    restores: tuple[Rewind, ...] = ()
    """One for each `restore` entry so far."""


class EntryAdded(Event, frozen=True):
    """An outcome entered the journal."""

    at: int
    entry: Entry


ALL: tuple[type[Event], ...] = (JournalRestated, EntryAdded)


def seq_of(position: int) -> int:
    """The number of the record that holds the entry at this position."""
    return 2 + position + position // TILE_WIDTH


def size_at(seq: int) -> int:
    """How many entries there are among records 1 to `seq`."""
    after_the_first = max(0, seq - 1)
    return after_the_first - after_the_first // (TILE_WIDTH + 1)
