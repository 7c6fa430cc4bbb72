"""Reads an exported log, however it was saved: gzipped or not, in any UTF, in any JSON layout."""

import codecs
import gzip
import json
import math
import re
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from typing import Annotated, Any, BinaryIO

import msgspec
from msgspec import Meta, Raw, Struct

from events.log import export_format
from events.log.export_format import Header
from events.log.record import NO_SECRET, Record, canonical

_CHUNK_BYTES = 1 << 16
_LONGEST_RECORD = 1 << 22  # in characters; far more than any real record, however it is indented
_GZIP_MAGIC = b"\x1f"  # only gzip's first byte, since a pipe may not have delivered the second yet
_PACKED = {b"PK\x03\x04": "zip", b"BZh": "bzip2", b"\xfd7zXZ": "xz", b"(\xb5/\xfd": "zstd", b"7z\xbc": "7z"}
_BETWEEN_VALUES = re.compile(r"[\s\ufeff,\[\]\x1a]*")  # so that a log saved as a JSON array can be read

_Count = Annotated[int, Meta(ge=0, le=2**53 - 1)]
_Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Unreadable(Exception):
    """The file isn't a log that this version can read. The message names the cause."""


class BadRecord(Exception):
    """The file is a log, and its record `seq` is wrong."""

    def __init__(self, seq: int, reason: str) -> None:
        super().__init__(reason)
        self.seq = seq


class Inconclusive(BadRecord):
    """A fault that no signature proves, since the file's holder or a newer Croupier could be its cause."""


class _SavedHead(Struct):
    seq: _Count
    hash: _Digest


class _Span(Struct):
    head: _SavedHead
    previous: _SavedHead | None = None


class _SavedSecret(Struct, forbid_unknown_fields=True):
    salt: str
    data: dict[str, Any]


class _SavedRecord(Struct, forbid_unknown_fields=True):
    seq: _Count
    at: _Count
    type: Annotated[str, Meta(pattern=r"\A[a-z0-9_]{1,64}\Z")]
    data: dict[str, Any]
    hash: _Digest
    seal: _Digest = ""
    secret: _SavedSecret | None = None


Log = tuple[Header, Iterator[Record]]


def read_log(file: BinaryIO) -> Log:
    """The header, and the records one at a time with their `data` and `secret` made canonical."""
    return require_a_table(next(read_logs(file)))


def require_a_table(log: Log) -> Log:
    if log[0].format != export_format.FORMAT:
        raise Unreadable("this is a whole tournament; export one of its tables")
    return log


def read_logs(file: BinaryIO) -> Iterator[Log]:
    """A table's log alone, or a tournament's and then its tables'. Read each to its end before the next."""
    values = _values(_text(file))
    first = _header(next(values, None))
    if first.format == export_format.FORMAT:
        yield first, _records(values, first.start.seq)
        return
    headers = [first]

    def until_a_header() -> Iterator[Any]:
        for value in values:
            if _is_a_header(value):
                headers.append(_header(value))
                return
            yield value

    while headers:
        header = headers.pop()
        yield header, _records(until_a_header(), header.start.seq)


def _is_a_header(value: Any) -> bool:
    formats = export_format.FORMAT, export_format.TOURNAMENT_FORMAT
    return isinstance(value, dict) and value.get("format") in formats


def _header(value: Any) -> Header:
    if value is None:
        raise Unreadable("the file is empty")
    if not _is_a_header(value):
        raise Unreadable(f"this is no Croupier log: {_what_instead(value)}")
    if isinstance(version := value.get("version"), int) and version > export_format.VERSION:
        raise Unreadable(
            f"the log is of format version {version}, which is newer than the version {export_format.VERSION}"
            " that this Croupier reads; upgrade it"
        )
    try:
        msgspec.convert(value, _Span)
        header = msgspec.convert(value, Header)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Unreadable(f"the log's header is damaged: {error}") from None
    if header.version < 1:
        raise Unreadable(f"there has never been a format version {header.version}")
    return header


def _what_instead(value: Any) -> str:
    match value:
        case {"seq": _, "hash": _, "type": _}:
            return "it begins with a record, so its header line is missing"
        case {"code": str(code), "detail": str(detail)}:
            return f"it is an error from the service: {detail} ({code})"
        case {"items": list()}:
            return "it is a page of a list; ask for the table's /export"
    return f'it doesn\'t begin with a header whose "format" is "{export_format.FORMAT}"'


def _records(values: Iterator[Any], after: int) -> Iterator[Record]:
    for seq, value in enumerate(values, start=after + 1):
        if _is_a_header(value):
            raise Unreadable(f"a second log begins after record {seq - 1}; give one at a time")
        try:
            saved = msgspec.convert(value, _SavedRecord)
            data = Raw(canonical(saved.data))
            secret = Raw(canonical(saved.secret)) if saved.secret else NO_SECRET
        except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
            raise BadRecord(seq, f"Record {seq} isn't shaped like a record: {error}.") from None
        yield Record(
            seq=saved.seq,
            at=saved.at,
            type=saved.type,
            data=data,
            seal=saved.seal,
            secret=secret,
            hash=saved.hash,
        )


def _text(file: BinaryIO) -> Iterator[str]:
    try:
        source: Any = file if hasattr(file, "peek") else BufferedReader(file)
        if source.peek(1).startswith(_GZIP_MAGIC):
            source = gzip.GzipFile(fileobj=source)
        chunk = source.read(_CHUNK_BYTES)
        for magic, packer in _PACKED.items():
            if chunk.startswith(magic):
                raise Unreadable(f"the file is packed with {packer}; unpack the log from it first")
        decoder = codecs.getincrementaldecoder(json.detect_encoding(chunk))()
        yield decoder.decode(chunk)
        yield from map(decoder.decode, iter(partial(source.read, _CHUNK_BYTES), b""))
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise Unreadable("the file isn't UTF-8, UTF-16 or UTF-32 text") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise Unreadable(f"the gzip file is damaged or cut short: {error}") from None
    except OSError as error:
        raise Unreadable(f"can't read it: {error.strerror}") from None


def _values(chunks: Iterator[str]) -> Iterator[Any]:
    decode = json.JSONDecoder(
        object_pairs_hook=_object, parse_float=_number, parse_constant=_number
    ).raw_decode
    text, position, lines_before, ended = "", 0, 0, False
    while True:
        position = _BETWEEN_VALUES.match(text, position).end()  # type: ignore[union-attr]
        if ended and position == len(text):
            return
        try:
            value, position = decode(text, position)
        except json.JSONDecodeError as error:
            if ended or len(text) - position > _LONGEST_RECORD:
                raise Unreadable(_not_json(error, lines_before, ended)) from None
            # The JSON value may just be cut off at the end of the buffer, so read more of the file.
            lines_before += text.count("\n", 0, position)
            chunk = next(chunks, None)
            text, position, ended = text[position:] + (chunk or ""), 0, chunk is None
        except (ValueError, RecursionError) as error:
            line = lines_before + text.count("\n", 0, position) + 1
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise Unreadable(f"the JSON at line {line} can't be read: {cause}") from None
        else:
            yield {} if value is None else value


def _not_json(error: json.JSONDecodeError, lines_before: int, ended: bool) -> str:
    line = lines_before + error.lineno
    if ended and error.doc.startswith("{") and "\n" not in error.doc[error.pos :].rstrip():
        return f"the file is cut short or damaged at its last line, {line}: {error.msg.removesuffix(' at')}"
    return f"line {line} isn't JSON, as a Croupier log is: {error.msg.removesuffix(' at')}"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated key. Readers disagree on which of the two counts, so a log could say two things."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object has the same key twice")
    return fields


def _number(text: str) -> int | float:
    """Returns a whole number as an integer, since some tools write 10 back as 10.0 or 1e1."""
    number = float(text)
    if not math.isfinite(number):  # msgspec would encode and hash it as null
        raise ValueError(f"{text[:20]} is no number that a log can hold")
    return int(number) if number.is_integer() else number
