"""The journal: one stream of the whole service's outcomes, which is also a Merkle tree."""
