"""Checks a log against its receipts and kept hashes, and decides whether a fault is proved.

Both name a record's hash, and so can show that a log was rewritten. Anyone can write down a hash, so a kept
hash never proves that the service is to blame. A signed receipt can: see `_is_proof`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from engine.messages import UnknownVersion
from events.log import chain
from events.log.export_format import Header
from events.log.export_reader import BadRecord, Inconclusive, Log, Unreadable
from events.log.record import Head, Record
from services.audit.verify.verdict import Verdict


class Claims(Struct, frozen=True):
    """The heads that a log's receipts name. `are_signed` is True if the receipts' signatures were checked."""

    heads: tuple[Head, ...] = ()
    are_signed: bool = False


NO_CLAIMS = Claims()


class _LogHashes:
    """Checks the hash chain as `records` is read, and collects the log's hashes of the `wanted` records."""

    def __init__(self, header: Header, records: Iterable[Record], wanted: set[int]) -> None:
        self.header = header
        self.by_seq: dict[int, str] = {}
        self.is_chain_intact = False
        self.records = self._collect(chain.linked(header, records), wanted)

    def _collect(self, records: Iterator[Record], wanted: set[int]) -> Iterator[Record]:
        start = self.header.start
        for record in records:
            self.by_seq.setdefault(start.seq, start.hash)  # the first record's hash covers this earlier hash
            if record.seq in wanted:
                self.by_seq[record.seq] = record.hash
            yield record
        self.is_chain_intact = True

    def matching(self, heads: Iterable[Head]) -> list[int]:
        return [head.seq for head in heads if self.by_seq.get(head.seq) == head.hash]

    def differing(self, heads: Iterable[Head]) -> list[int]:
        return [head.seq for head in heads if self.by_seq.get(head.seq, head.hash) != head.hash]

    def outside(self, heads: Iterable[Head]) -> list[int]:
        return [head.seq for head in heads if not self.header.start.seq <= head.seq <= self.header.head.seq]


def check_log(
    log: Log,
    check_rules: Callable[[Iterator[Record]], None],
    claims: Claims,
    kept_hashes: Sequence[Head],
    verdict: Verdict,
) -> None:
    """Fills in the verdict: first from the rules, so that no receipt or hash can cut that check short.

    `check_rules` raises `BadRecord` at the first fault, or `Inconclusive` if it needn't be the service's.
    """
    hashes = _LogHashes(*log, wanted={head.seq for head in (*claims.heads, *kept_hashes)})
    broken_rule_seq = None
    try:
        check_rules(chain.in_time(hashes.records))
    except BadRecord as fault:
        verdict.set_fault(fault.seq, str(fault))
        broken_rule_seq = None if isinstance(fault, Inconclusive) else fault.seq
    except UnknownVersion as error:
        raise Unreadable(f"{error}; {error.advice}") from None
    if not (claims.heads or kept_hashes):
        return
    with suppress(BadRecord, Unreadable):  # hash the records left after a fault, which is reported already
        for _ in hashes.records:
            pass
    receipts = set(claims.heads)
    _check_receipts(hashes, receipts, verdict)
    if claims.are_signed:
        verdict.signed = hashes.is_chain_intact and hashes.header.head.seq in hashes.matching(receipts)
        verdict.proof = _is_proof(hashes, receipts, broken_rule_seq if verdict.signed else None)
    if not verdict.proof:  # a kept hash must not replace a fault that is proved
        _check_kept_hashes(hashes, kept_hashes, verdict)


def _is_proof(log: _LogHashes, receipts: set[Head], broken_rule_seq: int | None) -> bool:
    """True if signed receipts show a fault. Pass `broken_rule_seq` only if the whole log is signed."""
    # A hash depends on every record before it, so a matching receipt signs all of those too.
    signed_through = max(log.matching(receipts), default=0)
    signed_two_hashes_for_one_record = bool(_named_twice(receipts))
    signed_another_history = any(seq <= signed_through for seq in log.differing(receipts))
    signed_a_broken_rule = broken_rule_seq is not None and broken_rule_seq <= signed_through
    return signed_two_hashes_for_one_record or signed_another_history or signed_a_broken_rule


def _check_receipts(log: _LogHashes, receipts: set[Head], verdict: Verdict) -> None:
    """A receipt with another hash is a fault. One for a record outside the log is only set aside."""
    seq, twice = min(log.differing(receipts), default=None), _named_twice(receipts)
    if seq is not None and (verdict.seq is None or seq < verdict.seq):
        verdict.set_fault(seq, f"Record {seq} hasn't the hash on its receipt, so this is another history.")
    if twice and verdict.ok:
        verdict.set_fault(min(twice), f"Two receipts give record {min(twice)} different hashes.")
    for seq in sorted(set(log.outside(receipts)) - twice):
        verdict.set_aside.append(
            f"The receipt for record {seq} of {log.header.table} lies outside this log's {_span(log.header)}."
            " Export the whole table."
        )


def _check_kept_hashes(log: _LogHashes, kept: Sequence[Head], verdict: Verdict) -> None:
    """A kept hash is a fault if it differs from the log's, or if its record is outside the log."""
    differing, outside = log.differing(kept), log.outside(kept)
    if differing and (verdict.seq is None or min(differing) <= verdict.seq):
        seq = min(differing)
        verdict.set_fault(seq, f"Record {seq} hasn't the hash that was kept, so this is another history.")
    elif outside and verdict.ok:
        seq, span = min(outside), _span(log.header)
        verdict.set_fault(seq, f"Record {seq}, whose hash was kept, isn't among this log's {span}.")


def _named_twice(receipts: set[Head]) -> set[int]:
    return {seq for seq, count in Counter(head.seq for head in receipts).items() if count > 1}


def _span(header: Header) -> str:
    return f"{header.start.seq + 1} to {header.head.seq}"
