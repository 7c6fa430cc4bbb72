"""Records, the chain that links them and the seals over their secrets."""

from collections.abc import Iterable
from hashlib import sha256

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from events.log.randomness import salt

NO_SECRET = Raw(b"")

_OVERHEAD_BYTES = 200  # a stored record's hash, number, time and type, and its part of a stream's entry

canonical = msgspec.json.Encoder(order="sorted").encode
"""Canonical JSON (RFC 8785), for what records hold: ASCII keys, no floats, and integers below 2^53."""


class Head(Struct, frozen=True):
    """A record's number and hash. The hash depends on all earlier records, so it identifies the log."""

    seq: int
    hash: str


GENESIS = Head(0, "0" * 64)


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A record as a reader gets it. `secret` is left out for those who may not see it."""

    seq: int
    at: int
    type: str
    data: Raw
    seal: str = ""
    secret: Raw = NO_SECRET
    hash: str

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)


class StoredRecord(Struct, frozen=True, omit_defaults=True, gc=False):
    """A record as stored. Its secret is shown to `owner` at once, and to all once game `opens_after` ends."""

    public: Record
    secret: Raw = NO_SECRET
    owner: str = ""
    opens_after: int = 0

    @property
    def size(self) -> int:
        """About how many bytes it takes in Redis."""
        return len(self.public.data) + len(self.secret) + _OVERHEAD_BYTES

    def shown_to(self, viewer: str | None, opened_through: int) -> Record:
        if self.secret and (self.opens_after <= opened_through or (viewer and self.owner == viewer)):
            return replace(self.public, secret=self.secret)
        return self.public


Commit = list[StoredRecord]
"""The records of one command, which are appended together."""


def size_of(records: Iterable[StoredRecord]) -> int:
    return sum([stored.size for stored in records])


class Unsealed(Struct, frozen=True, gc=False):
    """A record that has no number, seal or hash yet. `data` and `secret` are canonical JSON."""

    type: str
    data: bytes
    secret: bytes = b""
    owner: str = ""
    opens_after: int = 0


def seal(secret: bytes) -> str:
    return sha256(secret).hexdigest()


def record_hash(previous: str, seq: int, at: int, type: str, data: bytes, seal: str) -> str:
    """A record's hash. It builds the canonical JSON by hand, which is twice as fast as the encoder."""
    sealed = f',"seal":"{seal}"' if seal else ""
    text = f'{previous}{{"at":{at},"data":{data.decode()}{sealed},"seq":{seq},"type":"{type}"}}'
    return sha256(text.encode()).hexdigest()


def chained(head: Head, at: int, drafts: Iterable[Unsealed]) -> Commit:
    """Salts, seals and links the records of a commit that follows `head`."""
    seq, digest, commit = head.seq, head.hash, []
    for draft in drafts:
        seq += 1
        secret = b'{"data":%b,"salt":"%b"}' % (draft.secret, salt().encode()) if draft.secret else b""
        sealed = seal(secret) if secret else ""
        digest = record_hash(digest, seq, at, draft.type, draft.data, sealed)
        public = Record(seq=seq, at=at, type=draft.type, data=Raw(draft.data), seal=sealed, hash=digest)
        commit.append(
            StoredRecord(public, Raw(secret), draft.owner, draft.opens_after)
            if secret
            else StoredRecord(public)
        )
    return commit


encode_commit = msgspec.json.Encoder().encode
decode_commit = msgspec.json.Decoder(Commit).decode
