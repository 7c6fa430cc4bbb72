"""Checks that records follow one another as their hashes and seals say."""

from collections.abc import Iterable, Iterator

from events.log.export_format import Header
from events.log.export_reader import BadRecord
from events.log.record import GENESIS, Head, Record, record_hash, seal


def checked(header: Header, records: Iterable[Record]) -> Iterator[Record]:
    """Yields the records, and raises `BadRecord` at the first whose number, hash, seal or time is wrong."""
    return in_time(linked(header, records))


def in_time(records: Iterable[Record]) -> Iterator[Record]:
    at = 0
    for record in records:
        _check_time(record, at)
        at = record.at
        yield record


def linked(header: Header, records: Iterable[Record]) -> Iterator[Record]:
    """Like `checked`, but ignores the records' times. Also checks that the log ends where its header says."""
    head = header.start
    if head.seq <= 0 and head != GENESIS:
        raise BadRecord(1, "The header puts something before record 1.")
    for record in records:
        _check_link(record, head)
        if record.seq > header.head.seq:
            raise BadRecord(record.seq, f"The header says that the log ends at record {header.head.seq}.")
        head = record.head
        yield record
    if head.seq < header.head.seq:
        raise BadRecord(
            head.seq + 1, f"The log stops at record {head.seq}, but its header promises {header.head.seq}."
        )
    if head != header.head:
        raise BadRecord(
            max(1, head.seq), f"The hash of record {head.seq} isn't the one that the header promises."
        )


def check(record: Record, previous: Head, previous_at: int) -> None:
    _check_link(record, previous)
    _check_time(record, previous_at)


def _check_link(record: Record, previous: Head) -> None:
    seq = previous.seq + 1
    if record.seq != seq:
        raise BadRecord(seq, f"Record {seq} is missing or out of place: record {record.seq} stands there.")
    if record.hash != record_hash(
        previous.hash, seq, record.at, record.type, bytes(record.data), record.seal
    ):
        raise BadRecord(
            seq, f"Record {seq} doesn't match its hash, so it or the chain before it was changed."
        )
    if record.secret and seal(bytes(record.secret)) != record.seal:
        raise BadRecord(seq, f"The secret of record {seq} doesn't match its seal.")


def _check_time(record: Record, previous_at: int) -> None:
    if (early_ms := previous_at - record.at) > 0:
        seq = record.seq
        raise BadRecord(seq, f"Record {seq} is dated {early_ms} ms before the one that it follows.")
