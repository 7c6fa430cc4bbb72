"""The journal's checkpoints, keys and proofs, as text. docs/journal.md links to the C2SP formats."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from events.log import receipt
from events.log.export_reader import Unreadable
from events.log.receipt import Keys, SigningKey

_ED25519 = b"\1"
_KEY_ID_BYTES = 4
_PROOF_HEADING = "c2sp.org/tlog-proof@v1"

_NUMBER, _HASH = r"0|[1-9][0-9]{0,15}", r"[A-Za-z0-9+/]{43}="
_BASE64 = r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)?"
_SIGNATURE = re.compile(rf"— ([^\s+]+) ({_BASE64})\n")
_NOTE = re.compile(rf"((.+)\n({_NUMBER})\n({_HASH})\n(?:.+\n)*)\n((?:{_SIGNATURE.pattern})+)")
_PROOF = re.compile(rf"{_PROOF_HEADING}\n(?:extra .*\n)?index ({_NUMBER})\n((?:{_HASH}\n)*)\n((?s:.+))")
_VERIFIER_KEY = re.compile(r"\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})(?!\S)")


class Checkpoint(NamedTuple):
    """The service's statement that the journal named `origin` has `size` entries, with this Merkle root."""

    origin: str
    size: int
    root: bytes

    def signed(self, key: SigningKey) -> str:
        text = f"{self.origin}\n{self.size}\n{in_base64(self.root)}\n"
        signature = _key_id(self.origin, key.public.raw) + key.signature(text.encode())
        return f"{text}\n— {self.origin} {in_base64(signature)}\n"


class Proof(NamedTuple):
    """The Merkle path from the entry at `position` to the root in `note`, which is a signed checkpoint."""

    position: int
    path: Sequence[bytes]
    note: str

    def text(self) -> str:
        lines = [_PROOF_HEADING, f"index {self.position}", *map(in_base64, self.path)]
        return "\n".join(lines) + "\n\n" + self.note


def parse(note: str) -> Checkpoint:
    """The checkpoint in a signed note. This doesn't check its signature."""
    if not (found := _NOTE.fullmatch(note)):
        raise Unreadable("it isn't a signed checkpoint")
    return Checkpoint(found[2], int(found[3]), b64decode(found[4]))


def is_signed(note: str, keys: Keys) -> bool:
    """Whether one of these keys signed the checkpoint, under the name of its origin."""
    origin, (text, _, lines) = parse(note).origin, note.rpartition("\n\n")
    by_id = {_key_id(origin, bytes(key)): key for key in keys.values()}
    signatures = (b64decode(signature) for name, signature in _SIGNATURE.findall(lines) if name == origin)
    verdicts = [
        receipt.verifies(key, f"{text}\n".encode(), signature[_KEY_ID_BYTES:])
        for signature in signatures
        if (key := by_id.get(signature[:_KEY_ID_BYTES]))
    ]
    return bool(verdicts) and all(verdicts)


def parse_proof(text: str) -> Proof:
    """Line endings and spaces around lines make no difference."""
    lines = "".join(f"{line.strip()}\n" for line in text.strip().splitlines())
    if not (found := _PROOF.fullmatch(lines)):
        raise Unreadable("it isn't a tlog-proof; save the service's /v1/tables/TABLE/proof?game=N")
    if not _NOTE.fullmatch(found[3]):
        raise Unreadable(
            "its checkpoint is cut short, or its dash was garbled by saving it in another encoding"
        )
    return Proof(int(found[1]), list(map(b64decode, found[2].split())), found[3])


def verifier_key(origin: str, public: bytes) -> str:
    return f"{origin}+{_key_id(origin, public).hex()}+{in_base64(_ED25519 + public)}"


def read_verifier_keys(text: str) -> Keys:
    """The usable keys among these lines. They are the same keys that sign receipts."""
    typed = map(b64decode, _VERIFIER_KEY.findall(text))
    return receipt.usable(key.removeprefix(_ED25519) for key in typed if key.startswith(_ED25519))


def read_keys(text: str) -> Keys:
    """The keys in a file, which has either verifier keys or a JWK set."""
    return read_verifier_keys(text) or receipt.read_keys(text)


def tile_path(number: int, width: int | None) -> str:
    """The end of a tile's URL, such as `x001/234.p/5`. A full tile has no `width`."""
    *leading, last = f"{number:,}".split(",")
    groups = [*(f"x{group:0>3}" for group in leading), f"{last:0>3}"]
    return "/".join(groups) + (f".p/{width}" if width else "")


def bundle(record_hashes: Iterable[str]) -> bytes:
    """An entry bundle: each leaf, after its length in two bytes."""
    return b"".join(len(hash).to_bytes(2) + hash.encode() for hash in record_hashes)


def in_base64(data: bytes) -> str:
    return b64encode(data).decode()


def _key_id(name: str, public: bytes) -> bytes:
    return sha256(f"{name}\n".encode() + _ED25519 + public).digest()[:_KEY_ID_BYTES]
