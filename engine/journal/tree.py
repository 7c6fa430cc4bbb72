"""The Merkle tree of RFC 6962, and its division into the tiles of C2SP's `tlog-tiles`.

A `range` here is the run of leaves under one node of the tree. A proof is the hashes of some ranges.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from hashlib import sha256
from typing import NamedTuple

TILE_HEIGHT = 8
TILE_WIDTH = 1 << TILE_HEIGHT
HASH_BYTES = 32


class TileId(NamedTuple):
    """A tile at level 0 holds hashes of leaves. At each level above, a hash covers a full tile below."""

    level: int
    number: int
    width: int = TILE_WIDTH

    @property
    def start(self) -> int:
        """The index of its first hash, among all the hashes of its level."""
        return self.number * TILE_WIDTH

    def is_within(self, size: int) -> bool:
        """Whether a tree of `size` leaves has all this tile's hashes."""
        return self.start + self.width <= size >> TILE_HEIGHT * self.level


class Tile:
    """A tile's hashes, and every node above them that they complete."""

    def __init__(self, hashes: Sequence[bytes]) -> None:
        self.rows = [hashes]
        while len(row := self.rows[-1]) > 1:
            self.rows.append(list(map(parent, row[::2], row[1::2])))


def leaf(record_hash: str) -> bytes:
    """The hash of an entry's leaf. The leaf itself is a record's hash, as 64 hex digits."""
    return sha256(b"\0" + record_hash.encode()).digest()


def parent(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def joined(subtrees: Sequence[bytes]) -> bytes:
    """The root of a tree, from the roots of its full subtrees, largest first."""
    if not subtrees:
        return sha256().digest()
    return reduce(lambda right, left: parent(left, right), reversed(subtrees))


def grown(subtrees: Sequence[bytes], count: int, hashes: Iterable[bytes]) -> list[bytes]:
    """Adds hashes to a tree that has `count` of them. A tree is given as the roots of its full subtrees."""
    roots = list(subtrees)
    for number, added in enumerate(hashes, start=count + 1):
        roots.append(added)
        for _ in range((number & -number).bit_length() - 1):
            roots[-2:] = [parent(*roots[-2:])]
    return roots


def full_subtrees(leaves: range) -> Iterator[range]:
    """Divides a range into runs whose lengths are powers of two, largest first."""
    start = leaves.start
    while start < leaves.stop:
        yield range(start, start := start + 2 ** ((leaves.stop - start).bit_length() - 1))


def inclusion_path(index: int, size: int) -> list[range]:
    """The ranges that prove a leaf to be in a tree of `size`, from the leaf's sibling upwards."""
    path, within = [], range(size)
    while len(within) > 1:
        left, right = _halves(within)
        within, other = (left, right) if index in left else (right, left)
        path.append(other)
    return path[::-1]


def consistency_path(old_size: int, size: int) -> list[range]:
    """The ranges that prove a tree of `size` to extend one of `old_size`."""
    path, within = [], range(size)
    while 0 < old_size < within.stop:
        left, right = _halves(within)
        within, other = (left, right) if old_size <= left.stop else (right, left)
        path.append(other)
    return [*([within] if within.start else []), *reversed(path)]


def proves(path: Sequence[bytes], record_hash: str, index: int, size: int, root: bytes) -> bool:
    """Whether the path shows this record to be at `index`, in the tree that has this size and root."""
    siblings, found = inclusion_path(index, size), leaf(record_hash)
    for sibling, hash in zip(siblings, path, strict=False):
        found = parent(hash, found) if sibling.start < index else parent(found, hash)
    return index < size and len(path) == len(siblings) and found == root


def tiles_for(ranges: Iterable[range], size: int) -> set[TileId]:
    """The tiles, of a tree of `size`, that `hash_of` needs for these ranges."""
    return {_place(part, size)[0] for leaves in ranges for part in full_subtrees(leaves)}


def hash_of(leaves: range, size: int, tiles: Mapping[TileId, Tile]) -> bytes:
    places = (_place(part, size) for part in full_subtrees(leaves))
    return joined([tiles[id].rows[row][column] for id, row, column in places])


def _place(subtree: range, size: int) -> tuple[TileId, int, int]:
    """Where a full subtree's root is: its tile, and its row and column there."""
    level, row = divmod(len(subtree).bit_length() - 1, TILE_HEIGHT)
    number, offset = divmod(subtree.start >> TILE_HEIGHT * level, TILE_WIDTH)
    width = min(TILE_WIDTH, (size >> TILE_HEIGHT * level) - number * TILE_WIDTH)
    return TileId(level, number, width), row, offset >> row


def _halves(leaves: range) -> tuple[range, range]:
    middle = 2 ** ((len(leaves) - 1).bit_length() - 1)
    return leaves[:middle], leaves[middle:]
