"""A journal that a test can rewrite. It answers as the service does, with the service's own Merkle code."""

from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import msgspec

from engine.journal import tree
from events.log.checkpoint import Checkpoint, Proof, in_base64
from events.log.receipt import SigningKey

KEY, NEXT_KEY, STRANGERS_KEY = (SigningKey(digit * 64) for digit in "123")


def record_hash(name):
    return sha256(str(name).encode()).hexdigest()


def jwk(key):
    return msgspec.to_builtins(key.public)


class MockJournal:
    def __init__(self, size=0):
        self.origin, self.key, self.published = "croupier/test", KEY, [KEY]
        self.hashes = list(map(record_hash, range(size)))
        self.asked = []

    def grow(self, count=1):
        self.hashes += [record_hash(f"{self.hashes[-1:]} {number}") for number in range(count)]

    def rotate_key(self):
        self.key, self.published = NEXT_KEY, [NEXT_KEY]

    def note(self):
        size = len(self.hashes)
        return Checkpoint(self.origin, size, self._hash_of(range(size))).signed(self.key)

    def proof(self, position):
        path = tree.inclusion_path(position, len(self.hashes))
        return Proof(position, list(map(self._hash_of, path)), self.note()).text()

    def consistency(self, since):
        return [in_base64(self._hash_of(one)) for one in tree.consistency_path(since, len(self.hashes))]

    def keys(self):
        return {"keys": list(map(jwk, self.published))}

    def reply(self, url):
        """The reply to a request for `/v1/journal/proofs`."""
        query = dict(parse_qsl(urlsplit(str(url)).query))
        self.asked.append(hashes := query.get("hashes", "").replace(",", " ").split())
        assert len(hashes) <= 32
        return {
            "checkpoint": self.note(),
            "consistency": self.consistency(int(query["since"])),
            "proofs": {hash: self.proof(self.hashes.index(hash)) for hash in hashes if hash in self.hashes},
        }

    def _hash_of(self, leaves):
        return tree.joined(tree.grown([], 0, map(tree.leaf, self.hashes[leaves.start : leaves.stop])))


def reorder(journal):
    journal.hashes[1:3] = journal.hashes[2:0:-1]
    journal.grow(3)


def fork(journal):
    journal.hashes[-1] = record_hash("what another player is shown")


def drop_an_old_entry(journal):
    del journal.hashes[0]
    journal.grow(2)


def shrink(journal):
    del journal.hashes[2:]


def replace(journal):
    journal.origin = "croupier/another"


REWRITES = {
    reorder: "couldn't prove that the journal still has its earlier entries",
    fork: "as many entries as before, but they have changed",
    drop_an_old_entry: "couldn't prove that the journal still has its earlier entries",
    shrink: "The journal has shrunk",
    replace: "replaced its journal with another",
}
"""Ways to lie, each with what a player is then told."""
