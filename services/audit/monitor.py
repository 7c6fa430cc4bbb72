"""Checks that a journal has only grown since an earlier checkpoint, from its service's tiles."""

from collections.abc import Callable, Iterator

from engine.journal import tree
from engine.journal.tree import HASH_BYTES, TILE_WIDTH, Tile, TileId
from events.log import checkpoint
from events.log.checkpoint import Checkpoint

Fetch = Callable[[str], bytes]
"""Gets a path under the journal's `tile/`, such as `0/001`."""

_LEAF_BYTES = 64
_LENGTH_BYTES = 2


class JournalFault(Exception):
    """The service's own checkpoints and tiles don't agree."""


def require_growth(kept: Checkpoint | None, latest: Checkpoint, fetch: Fetch) -> None:
    """Raises `JournalFault` unless `latest` is `kept` with entries added. It reads each new entry."""
    kept = kept or latest
    if latest.origin != kept.origin:
        raise JournalFault(f"The journal was {kept.origin}, and has been replaced by {latest.origin}.")
    if latest.size < kept.size:
        raise JournalFault(f"The journal has shrunk from {kept.size:,} entries to {latest.size:,}.")
    earlier, whole = (list(tree.full_subtrees(range(one.size))) for one in (kept, latest))
    tiles = {id: _tile(id, fetch) for id in tree.tiles_for([*earlier, *whole], latest.size)}
    subtrees, edge = (
        [tree.hash_of(part, latest.size, tiles) for part in parts] for parts in (earlier, whole)
    )
    if tree.joined(edge) != latest.root:
        raise JournalFault("The journal's tiles aren't those of its checkpoint.")
    if tree.joined(subtrees) != kept.root:
        raise JournalFault(f"The journal's first {kept.size:,} entries have changed.")
    if (
        tree.joined(tree.grown(subtrees, kept.size, _leaves(range(kept.size, latest.size), fetch)))
        != latest.root
    ):
        raise JournalFault("The journal's new entries aren't those of its checkpoint.")


def _tile(id: TileId, fetch: Fetch) -> Tile:
    return Tile(_pieces(fetch, str(id.level), id, HASH_BYTES))


def _leaves(positions: range, fetch: Fetch) -> Iterator[bytes]:
    for start in range(positions.start - positions.start % TILE_WIDTH, positions.stop, TILE_WIDTH):
        id = TileId(0, start // TILE_WIDTH, min(TILE_WIDTH, positions.stop - start))
        for position, entry in enumerate(_pieces(fetch, "entries", id, _LENGTH_BYTES + _LEAF_BYTES), start):
            if int.from_bytes(entry[:_LENGTH_BYTES]) != _LEAF_BYTES:
                raise JournalFault(f"Entry {position} isn't a record's hash.")
            if position in positions:
                yield tree.leaf(entry[_LENGTH_BYTES:].decode(errors="replace"))


def _pieces(fetch: Fetch, folder: str, id: TileId, size_bytes: int) -> list[bytes]:
    path = f"{folder}/{checkpoint.tile_path(id.number, id.width % TILE_WIDTH)}"
    if len(data := fetch(path)) != id.width * size_bytes:
        raise JournalFault(
            f"The tile {path} doesn't hold the {id.width} hashes that the checkpoint promises."
        )
    return [data[start : start + size_bytes] for start in range(0, len(data), size_bytes)]
