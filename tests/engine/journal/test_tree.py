"""The Merkle tree, against RFC 6962's own definitions and its example."""

from hashlib import sha256

import pytest

from engine.journal import state, tree
from engine.journal.events import JournalRestated, seq_of, size_at
from engine.journal.tree import Tile, TileId
from tests.services.features.journal.outcomes import made_up, merkle_root


def leaves(count):
    return [sha256(b"%d" % number).hexdigest() for number in range(count)]


def test_the_paths_are_those_of_the_example_in_rfc_6962():
    b, c, d, f, j = (range(start, start + 1) for start in (1, 2, 3, 5, 6))
    g, h, i, k, l = range(2), range(2, 4), range(4, 6), range(4), range(4, 7)  # noqa: E741
    assert [tree.inclusion_path(index, 7) for index in (0, 3, 4, 6)] == [
        [b, h, l],
        [c, g, l],
        [f, j, k],
        [i, k],
    ]
    assert [tree.consistency_path(size, 7) for size in (3, 4, 6)] == [[c, d, g, l], [l], [i, j, k]]
    assert [tree.consistency_path(size, 7) for size in (0, 7, 8)] == [[], [], []]


@pytest.mark.parametrize("size", range(1, 18))
def test_a_path_proves_its_own_leaf_at_its_own_index_and_nothing_else(size):
    hashes = leaves(size)
    root = merkle_root(hashes)
    for index, hash in enumerate(hashes):
        path = [merkle_root(hashes[part.start : part.stop]) for part in tree.inclusion_path(index, size)]
        assert [at for at in range(size + 2) if tree.proves(path, hash, at, size, root)] == [index]
        assert not tree.proves(path, "0" * 64, index, size, root)
        assert not tree.proves([*path, root], hash, index, size, root)


def test_the_tiles_of_70_000_entries_are_those_that_the_spec_lists():
    assert tree.tiles_for([range(70_000)], 70_000) == {TileId(2, 0, 1), TileId(1, 1, 17), TileId(0, 273, 112)}


def test_snapshots_hold_the_tree_through_a_second_level_of_tiles():
    size, decision = 65_536 + 300, state.create("a journal", now=1)
    journal, seq, completed = decision.state, 1, {1: [], 2: []}
    while journal.size < size:
        batch = [made_up(n) for n in range(journal.size, min(size, journal.size + min(journal.room, 200)))]
        decision = state.add(journal, journal.size, batch, now=2)
        assert seq + 1 == seq_of(journal.size)
        journal, seq = decision.state, seq + len(decision.events)
        assert size_at(seq) == journal.size
        if isinstance(snapshot := decision.events[-1], JournalRestated):
            assert state.evolve(None, snapshot) == journal
            for level, hash in enumerate(snapshot.completed, 1):
                completed[level].append(bytes.fromhex(hash))
    hashes = leaves(size)
    assert journal.root() == merkle_root(hashes)
    assert completed[2] == [Tile(completed[1][:256]).rows[-1][0]] == [merkle_root(hashes[:65_536])]
