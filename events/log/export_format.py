"""The export format: JSON Lines, a header and then the records."""

import re
from collections.abc import Iterable
from json.encoder import encode_basestring_ascii
from typing import Any

import msgspec
from msgspec import Struct

from events.log.record import GENESIS, Head, Record

FORMAT = "croupier-log"
TOURNAMENT_FORMAT = "croupier-tournament"
"""A tournament's own log, and after it the log of each of its tables, each with its header."""
VERSION = 1

_encoder = msgspec.json.Encoder()
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


class Header(Struct, frozen=True, omit_defaults=True):
    """A log's first line.

    In a log of one game, `game` is its number, and `previous` is the record before the log's first.
    `receipt` is the service's receipt for `head`. A player may add `receipts` and `hashes` that they kept.
    A receipt may be any JSON value here, so that a damaged one doesn't make the whole file unreadable.
    `names` has what its players were called, by id, when it was exported. No hash or signature covers them.
    """

    format: str
    version: int
    table: str
    head: Head
    previous: Head | None = None
    game: int | None = None
    receipt: Any = None
    receipts: tuple[Any, ...] = ()
    hashes: tuple[Head, ...] = ()
    names: dict[str, str] = {}

    @property
    def start(self) -> Head:
        """The head that the log's first record follows."""
        return self.previous or GENESIS


def header_line(
    table: str,
    head: Head,
    previous: Head | None = None,
    game: int | None = None,
    receipt: str | None = None,
    names: dict[str, str] | None = None,
) -> bytes:
    header = Header(FORMAT, VERSION, table, head, previous, game, receipt, names=names or {})
    return _ascii(_encoder.encode_lines([header]))


def tournament_header_line(
    stream: str, head: Head, receipt: str, names: dict[str, str] | None = None
) -> bytes:
    """The header's `table` field holds the stream's name, `tournament:ID`, as the receipts do."""
    header = Header(TOURNAMENT_FORMAT, VERSION, stream, head, receipt=receipt, names=names or {})
    return _ascii(_encoder.encode_lines([header]))


def record_lines(records: Iterable[Record]) -> bytes:
    return _ascii(_encoder.encode_lines(records))


def _ascii(lines: bytes) -> bytes:
    """The same JSON with escapes, because a Windows shell garbles any other bytes that it redirects."""
    if lines.isascii():
        return lines
    return _BEYOND_ASCII.sub(lambda run: encode_basestring_ascii(run[0])[1:-1], lines.decode()).encode()
