"""Checks the two kinds of proof in RFC 6962's Merkle tree."""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple


class Tree(NamedTuple):
    size: int
    root: bytes


def includes(tree: Tree, position: int, record_hash: str, path: Sequence[bytes]) -> bool:
    """Whether the path proves that the tree's leaf at this position is this record's hash."""
    turns = _turns_to(position, tree.size)
    if position >= tree.size or len(path) != len(turns):
        return False
    node = sha256(b"\0" + record_hash.encode()).digest()
    for is_right, sibling in zip(turns, path, strict=True):
        node = _parent(sibling, node) if is_right else _parent(node, sibling)
    return node == tree.root


def extends(tree: Tree, old: Tree, path: Sequence[bytes]) -> bool:
    """Whether the path proves that the tree begins with all the leaves of the old one, in the same order."""
    if old.size == 0 or old.size >= tree.size:
        return not path and (old == tree or old.size == 0 < tree.size)
    # The proof starts at the largest full subtree that ends with the old tree's last leaf.
    turns = _turns_to(old.size - 1, tree.size)
    turns = turns[turns.index(False) :]
    hashes = path if any(turns) else [old.root, *path]  # it leaves that subtree out if it is the old tree
    if len(hashes) != len(turns) + 1:
        return False
    old_node = node = hashes[0]
    for is_right, sibling in zip(turns, hashes[1:], strict=True):
        old_node = _parent(sibling, old_node) if is_right else old_node
        node = _parent(sibling, node) if is_right else _parent(node, sibling)
    return (old_node, node) == (old.root, tree.root)


def _turns_to(position: int, size: int) -> list[bool]:
    """For each node from a leaf up to the root's child, whether it is a right child."""
    turns = []
    while size > 1:
        left = 1 << (size - 1).bit_length() - 1
        turns.append(position >= left)
        position, size = (position - left, size - left) if position >= left else (position, left)
    return turns[::-1]


def _parent(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()
