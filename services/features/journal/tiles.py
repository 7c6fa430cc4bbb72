"""The tiles of the journal's Merkle tree.

Level 0 is worked out from the entries. The levels above are in the index `tiles`, which has a member
`LEVEL:INDEX:HASH` for each of their hashes. That is about one for every 256 entries.
"""

from collections.abc import Sequence

from engine.journal import tree
from engine.journal.events import Rewind
from engine.journal.state import Journal
from engine.journal.tree import TILE_HEIGHT, TILE_WIDTH, Tile, TileId
from events.redis.database import Damaged
from events.store import indexes
from events.store.indexes import IndexEntry
from events.store.lru import Lru
from services.platform.commit.journal import JOURNAL, JOURNALS
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.context import Context
from services.platform.http.paging import sortable
from services.platform.journal import reading

_INDEX = "tiles"
_CACHED_TILES = 128  # of about 40 kB each

_cached = Lru[tuple[str, tuple[Rewind, ...], TileId], Tile](_CACHED_TILES)


async def read(context: Context, journal: Journal, id: TileId) -> Tile:
    """A tile that is within the journal's present size."""
    key = journal.origin, journal.restores, id
    if not (tile := _cached.get(key)):
        _cached.put(key, tile := Tile(await _hashes(context, journal, id)))
    return tile


class Hashes:
    """The hashes of ranges of leaves. Each is worked out once, since proofs share most of their paths."""

    def __init__(self, context: Context, journal: Journal) -> None:
        self._context, self._journal = context, journal
        self._known: dict[range, bytes] = {}

    async def of(self, ranges: Sequence[range]) -> list[bytes]:
        new, size = [leaves for leaves in ranges if leaves not in self._known], self._journal.size
        tiles = {id: await read(self._context, self._journal, id) for id in tree.tiles_for(new, size)}
        self._known |= {leaves: tree.hash_of(leaves, size, tiles) for leaves in new}
        return [self._known[leaves] for leaves in ranges]


async def record_hashes(context: Context, id: TileId) -> list[str]:
    """The leaves under a tile of level 0."""
    hashes: list[str] = []
    while rest := range(
        id.start + len(hashes), id.start + id.width
    ):  # a second round raises what cut it short
        hashes += (entry.hash for entry in await reading.entries(context.reader, rest))
    return hashes


async def _hashes(context: Context, journal: Journal, id: TileId) -> Sequence[bytes]:
    if id.level == 0 and id.number == journal.size // TILE_WIDTH:
        return journal.leaves[: id.width]
    if id.level == 0:
        return list(map(tree.leaf, await record_hashes(context, id)))
    above, below = (_name(id.level, index) for index in (id.start, id.start + id.width))
    members = await indexes.members(
        context.database, [_INDEX], most=id.width, above=above, below=below, shards=[JOURNAL.shard]
    )
    if len(members) != id.width:
        raise Damaged(
            "the index of the journal's tiles is incomplete; an operator can run `croupier rebuild`"
        )
    return [bytes.fromhex(member.rpartition(":")[2]) for member in members]


def _name(level: int, index: int) -> str:
    return f"{level}:{sortable(index)}"


def _changes(before: Journal | None, after: Journal) -> IndexChanges:
    if after.leaves:
        return NO_CHANGES
    return IndexChanges(
        added=[
            IndexEntry(_INDEX, f"{_name(level, (after.size >> TILE_HEIGHT * level) - 1)}:{hash}")
            for level, hash in enumerate(after.completed, start=1)
        ]
    )


PROJECTION = Projection(source=JOURNALS, families=(_INDEX,), changes=_changes, stream_id=lambda _: JOURNAL.id)
