"""Checks that records follow one another as their hashes and seals say."""

from collections.abc import Iterable, Iterator, Sequence

from events.log.export_format import Header
from events.log.export_reader import BadRecord, Inconclusive
from events.log.record import GENESIS, Head, Record, record_hash, seal


def checked(header: Header, records: Iterable[Record]) -> Iterator[Record]:
    """Passes on each sound record, and raises at the first that isn't."""
    return in_time(linked(header, records))


def in_time(records: Iterable[Record]) -> Iterator[Record]:
    at = 0
    for record in records:
        _check_time(record, at)
        at = record.at
        yield record


def linked(header: Header, records: Iterable[Record]) -> Iterator[Record]:
    """Passes on each record whose number, hash and seal are right."""
    head = header.previous or GENESIS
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


def matching(receipts: Sequence[Head], header: Header, records: Iterable[Record]) -> Iterator[Record]:
    """Passes the records on, and raises where one disagrees with a receipt."""

    def check(head: Head) -> None:
        if head.seq in seqs and any(mine.seq == head.seq and mine != head for mine in receipts):
            raise Inconclusive(
                head.seq, f"Record {head.seq} hasn't the hash that was kept, so this is another history."
            )

    seqs, previous = {head.seq for head in receipts}, header.previous or GENESIS
    check(previous)
    for record in records:
        check(record.head)
        yield record
    for seq in sorted(seqs):
        if not previous.seq <= seq <= header.head.seq:
            span = f"{previous.seq + 1} to {header.head.seq}"
            raise Inconclusive(seq, f"Record {seq}, whose hash was kept, isn't among this log's {span}.")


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
    seq = record.seq
    if record.at < previous_at:
        raise BadRecord(
            seq, f"Record {seq} is dated {previous_at - record.at} ms before the one that it follows."
        )
