"""Holds a log against what its receipts claim, and says whether the service's signatures prove a fault."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from events.log import chain
from events.log.export_format import Header
from events.log.export_reader import BadRecord, Unreadable
from events.log.record import GENESIS, Head, Record
from services.audit.verify.verdict import Verdict


class Claims(Struct, frozen=True):
    """The records that receipts name. They are the service's word only if `are_signed`."""

    heads: tuple[Head, ...] = ()
    are_signed: bool = False


NO_CLAIMS = Claims()


class Witness:
    """Checks the chain as `records` are read, and notes the hashes that there are claims about."""

    def __init__(
        self, header: Header, records: Iterable[Record], claims: Claims, hashes: Sequence[Head]
    ) -> None:
        """`hashes` are bare ones that somebody kept. They can show a fault, but are never proof."""
        self._header = header
        self._claims = claims
        self._hashes = hashes
        self._previous = header.previous or GENESIS
        self._found: dict[int, Head] = {}
        self._is_whole = False
        self.records = self._noted(chain.linked(header, records))

    def _noted(self, records: Iterator[Record]) -> Iterator[Record]:
        wanted = {head.seq for head in (*self._claims.heads, *self._hashes)}
        for record in records:
            self._found.setdefault(self._previous.seq, self._previous)  # the first record's hash covers it
            if record.seq in wanted:
                self._found[record.seq] = record.head
            yield record
        self._is_whole = True

    def testify(self, verdict: Verdict, broken_rule: int | None) -> None:
        """Adds to a verdict. `broken_rule` is its fault, if no change to the file could have caused that.

        This comes after the rules have been judged, so that no receipt or hash can cut that short.
        """
        if not (self._claims.heads or self._hashes):
            return
        with suppress(BadRecord, Unreadable):  # there is a fault already, or we would be at the end
            for _ in self.records:
                pass
        self._check_receipts(verdict, broken_rule)
        if not verdict.proof:  # a verdict with proof names the fault that is proved
            self._check_hashes(verdict)

    def _check_receipts(self, verdict: Verdict, broken_rule: int | None) -> None:
        claimed = set(self._claims.heads)
        true = claimed & set(self._found.values())
        false = sorted(head.seq for head in claimed - true if head.seq in self._found)
        counts = Counter(head.seq for head in claimed)
        twice = sorted(seq for seq, count in counts.items() if count > 1)
        if self._claims.are_signed:
            verdict.signed = self._is_whole and self._header.head in true
            signed_through = max((head.seq for head in true), default=0)
            verdict.proof = (
                bool(twice)
                or any(seq <= signed_through for seq in false)
                or (verdict.signed and broken_rule is not None and broken_rule <= signed_through)
            )
        if false and (verdict.seq is None or false[0] < verdict.seq):
            verdict.condemn(
                false[0], f"Record {false[0]} hasn't the hash on its receipt, so this is another history."
            )
        if verdict.ok and twice:
            verdict.condemn(twice[0], f"Two receipts give record {twice[0]} different hashes.")
        verdict.set_aside += [
            f"The receipt for record {seq} of {self._header.table} lies outside this log's {self._span}."
            " Export the whole table."
            for seq in sorted(counts)
            if counts[seq] == 1 and not self._covers(seq)
        ]

    def _check_hashes(self, verdict: Verdict) -> None:
        changed = [head.seq for head in self._hashes if self._found.get(head.seq, head) != head]
        outside = [head.seq for head in self._hashes if not self._covers(head.seq)]
        if changed and (verdict.seq is None or min(changed) <= verdict.seq):
            seq = min(changed)
            verdict.condemn(seq, f"Record {seq} hasn't the hash that was kept, so this is another history.")
        elif outside and verdict.ok:
            seq = min(outside)
            verdict.condemn(seq, f"Record {seq}, whose hash was kept, isn't among this log's {self._span}.")

    def _covers(self, seq: int) -> bool:
        return self._previous.seq <= seq <= self._header.head.seq

    @property
    def _span(self) -> str:
        return f"{self._previous.seq + 1} to {self._header.head.seq}"
