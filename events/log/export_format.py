"""The export format: JSON Lines, a header and then the records."""

import re
from collections.abc import Iterable
from json.encoder import encode_basestring_ascii
from typing import Any

import msgspec
from msgspec import Struct

from events.log.record import Head, Record

FORMAT = "croupier-log"
TOURNAMENT_FORMAT = "croupier-tournament"
"""A tournament's own log, and after it the log of each of its tables, each with its header."""
VERSION = 1

_encoder = msgspec.json.Encoder()
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


class Header(Struct, frozen=True, omit_defaults=True):
    """A log's first line.

    `previous` is the record before the first, and `game` the one asked for, in a log of one game.
    `receipt` is the service's for `head`. A player may add kept `receipts` and `hashes`, as evidence.
    A receipt may be any JSON value here, so that a damaged one doesn't make the whole file unreadable.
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


def header_line(
    table: str, head: Head, previous: Head | None = None, game: int | None = None, receipt: str | None = None
) -> bytes:
    return _ascii(_encoder.encode_lines([Header(FORMAT, VERSION, table, head, previous, game, receipt)]))


def tournament_header_line(stream: str, head: Head, receipt: str) -> bytes:
    """`table` holds the stream's name, `tournament:` and an id, as its receipts do."""
    return _encoder.encode_lines([Header(TOURNAMENT_FORMAT, VERSION, stream, head, receipt=receipt)])


def record_lines(records: Iterable[Record]) -> bytes:
    return _ascii(_encoder.encode_lines(records))


def _ascii(lines: bytes) -> bytes:
    """The same JSON with escapes, because a Windows shell garbles any other bytes that it redirects."""
    if lines.isascii():
        return lines
    return _BEYOND_ASCII.sub(lambda run: encode_basestring_ascii(run[0])[1:-1], lines.decode()).encode()
