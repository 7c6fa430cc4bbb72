"""Parses and checks the journal's signed checkpoints and proofs, which are in C2SP's text formats."""

import re
from base64 import b64decode
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from croupier_client.journal import merkle
from croupier_client.signatures import Jwk, public_bytes, verifies

LONGEST_NOTE = 8000  # characters; the service's own have about 200

_NUMBER, _HASH = r"0|[1-9][0-9]{0,14}", r"[A-Za-z0-9+/]{43}="
_LINE, _NAME = r"[^\x00-\x1f\ud800-\udfff]+", r"[^\s+\x00-\x1f\ud800-\udfff]+"
_SIGNATURE = re.compile(rf"— ({_NAME}) ((?:[A-Za-z0-9+/]{{4}})+(?:[A-Za-z0-9+/]{{2}}[A-Za-z0-9+/=]=)?)\n")
_NOTE = re.compile(rf"(({_NAME})\n({_NUMBER})\n({_HASH})\n(?:{_LINE}\n)*)\n((?:{_SIGNATURE.pattern})+)")
_PROOF = re.compile(rf"c2sp\.org/tlog-proof@v1\n(?:extra [\w+/=]*\n)?index ({_NUMBER})\n((?:{_HASH}\n)*)\n")


class Checkpoint(NamedTuple):
    """The service's statement of its journal's size and Merkle root. `note` is the whole signed text."""

    note: str
    origin: str
    tree: merkle.Tree


def parse(note: str) -> Checkpoint | None:
    """The checkpoint in a signed note, or None if it hasn't the right form. Its signature isn't checked."""
    if len(note) > LONGEST_NOTE or not (found := _NOTE.fullmatch(note)):
        return None
    return Checkpoint(note, found[2], merkle.Tree(int(found[3]), b64decode(found[4])))


def signer(checkpoint: Checkpoint, keys: Iterable[Jwk]) -> Jwk | None:
    """The key that signed the checkpoint. None if no key did, or if a signature by any of them is bad."""
    text, _, lines = checkpoint.note.rpartition("\n\n")
    by_id = {
        sha256(f"{checkpoint.origin}\n\1".encode() + public_bytes(key)).digest()[:4]: key for key in keys
    }
    signatures = [b64decode(one) for name, one in _SIGNATURE.findall(lines) if name == checkpoint.origin]
    known = [(by_id[one[:4]], one[4:]) for one in signatures if one[:4] in by_id]
    is_sound = known and all(verifies(key, f"{text}\n".encode(), signature) for key, signature in known)
    return known[0][0] if is_sound else None


def proved_position(checkpoint: Checkpoint, record_hash: str, proof: object) -> int | None:
    """Where a `tlog-proof` shows the record to be, under this very checkpoint. None if it shows nothing."""
    if not (isinstance(proof, str) and (found := _PROOF.match(proof))):
        return None
    position, path = int(found[1]), list(map(b64decode, found[2].split()))
    is_whole = proof[found.end() :] == checkpoint.note
    return position if is_whole and merkle.includes(checkpoint.tree, position, record_hash, path) else None


def why_inconsistent(kept: Checkpoint, offered: Checkpoint, consistency: Iterable[object]) -> str | None:
    """A sentence on why the offered checkpoint doesn't follow from the kept one, or None if it does."""
    before, now = kept.tree.size, offered.tree.size
    if offered.origin != kept.origin:
        return "The service has replaced its journal with another."
    if now < before:
        return f"The journal has shrunk from {before} entries to {now}."
    path = [
        b64decode(one) if isinstance(one, str) and re.fullmatch(_HASH, one) else b"" for one in consistency
    ]
    if all(path) and merkle.extends(offered.tree, kept.tree, path):
        return None
    if now == before:
        return "The journal has as many entries as before, but they have changed."
    return "The service couldn't prove that the journal still has its earlier entries, in the same order."
