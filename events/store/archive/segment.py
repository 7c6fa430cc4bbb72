"""The format of a segment: a run of one stream's commits, as JSON compressed with zstd.

Numbers, seals and hashes are left out and worked out again, since hashes don't compress.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256

import msgspec
import zstandard
from msgspec import Raw, Struct

from events.log.record import NO_SECRET, Commit, Head, Record, StoredRecord, record_hash, seal
from events.redis.keys import Stream
from events.store.archive.errors import BadSegment

_FORMAT, _VERSION = "croupier-segment", 1
_DIGEST_LENGTH = 16  # hex digits
_NAME = re.compile(r"(\w+)/[^/]+/([^/]+)-(\d+)-([0-9a-f]{64})-([0-9a-f]{16})\.json\.zst")


class SegmentId(Struct, frozen=True):
    """A segment's name, which includes the hashes that its contents are checked against."""

    stream: Stream
    head: Head
    digest: str
    """A hash of the segment's JSON, as the chain doesn't cover who may see a secret or where commits end."""

    @property
    def name(self) -> str:
        last = f"{self.head.seq:012}-{self.head.hash}"
        return f"{folder_of(self.stream)}/{self.stream.id}-{last}-{self.digest}.json.zst"

    @classmethod
    def named(cls, name: str) -> "SegmentId | None":
        if not (found := _NAME.fullmatch(name)):
            return None
        type, id, seq, hash, digest = found.groups()
        return cls(Stream.named(f"{type}:{id}"), Head(int(seq), hash), digest)


def folder_of(stream: Stream) -> str:
    return f"{stream.type}/{stream.id[:2]}"


class _Row(Struct, array_like=True, gc=False):
    type: str
    data: Raw
    secret: Raw = NO_SECRET
    owner: str = ""
    opens_after: int = 0


class _Content(Struct):
    format: str
    version: int
    stream: str
    previous: Head
    head: Head
    final: bool
    commits: Raw


_decode_rows = msgspec.json.Decoder(list[tuple[int, list[_Row]]]).decode


def encode(stream: Stream, previous: Head, commits: Sequence[Commit], final: bool) -> tuple[SegmentId, bytes]:
    """The segment of the commits that follow `previous`. It is `final` if it leaves nothing in Redis."""
    rows = [
        (
            commit[0].public.at,
            [
                (one.public.type, one.public.data, one.secret, one.owner, one.opens_after)
                if one.secret
                else (one.public.type, one.public.data)
                for one in commit
            ],
        )
        for commit in commits
    ]
    head = commits[-1][-1].public.head
    text = msgspec.json.encode(
        _Content(_FORMAT, _VERSION, stream.name, previous, head, final, Raw(msgspec.json.encode(rows)))
    )
    return SegmentId(stream, head, _digest(text)), zstandard.compress(text)


class Segment:
    """A segment whose bytes match its id's digest. Its commits are decoded on first use."""

    def __init__(self, id: SegmentId, data: bytes | None) -> None:
        self.id = id
        if data is None:
            raise self._bad("is missing")
        decompressor = zstandard.ZstdDecompressor().decompressobj()
        try:
            text = decompressor.decompress(data)
        except zstandard.ZstdError as error:
            raise self._bad(f"is damaged ({error})") from None
        if not decompressor.eof:
            raise self._bad("is cut short")
        if decompressor.unused_data or _digest(text) != id.digest:
            raise self._bad("was altered")
        content = msgspec.json.decode(text, type=_Content)
        if content.version != _VERSION:
            raise self._bad("needs a newer version of Croupier")
        self.previous, self.final, self.size = content.previous, content.final, len(text)
        self._rows = content.commits

    @cached_property
    def commits(self) -> list[Commit]:
        seq, hash, commits = self.previous.seq, self.previous.hash, []
        for at, rows in _decode_rows(self._rows):
            commit = []
            for row in rows:
                seq += 1
                sealed = seal(bytes(row.secret)) if row.secret else ""
                hash = record_hash(hash, seq, at, row.type, bytes(row.data), sealed)
                public = Record(seq=seq, at=at, type=row.type, data=row.data, seal=sealed, hash=hash)
                commit.append(StoredRecord(public, row.secret, row.owner, row.opens_after))
            commits.append(commit)
        if Head(seq, hash) != self.id.head:
            raise self._bad("breaks the chain")
        return commits

    def _bad(self, how: str) -> BadSegment:
        return BadSegment(f"the archive's segment {self.id.name} {how}")


def _digest(text: bytes) -> str:
    return sha256(text).hexdigest()[:_DIGEST_LENGTH]
