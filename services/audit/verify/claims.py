"""Holds a log against what its receipts claim, and says whether the service's signatures prove a fault."""

from collections import Counter
from collections.abc import Iterable, Iterator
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

    def __init__(self, header: Header, records: Iterable[Record], claims: Claims) -> None:
        self._header = header
        self._claims = claims
        self._previous = header.previous or GENESIS
        self._found: dict[int, Head] = {}
        self._is_whole = False
        self.records = self._noted(chain.linked(header, records))

    def _noted(self, records: Iterator[Record]) -> Iterator[Record]:
        wanted = {head.seq for head in self._claims.heads}
        for record in records:
            self._found.setdefault(self._previous.seq, self._previous)  # the first record's hash covers it
            if record.seq in wanted:
                self._found[record.seq] = record.head
            yield record
        self._is_whole = True

    def testify(self, verdict: Verdict, broken_rule: int | None) -> None:
        """Adds to a verdict. `broken_rule` is its fault, if no change to the file could have caused that."""
        if not (claimed := set(self._claims.heads)):
            return
        with suppress(BadRecord, Unreadable):  # there is a fault already, or we would be at the end
            for _ in self.records:
                pass
        true = claimed & set(self._found.values())
        false = sorted(head.seq for head in claimed - true if head.seq in self._found)
        twice = sorted(seq for seq, count in Counter(head.seq for head in claimed).items() if count > 1)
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
        if verdict.ok and (outside := claimed - true):
            raise Unreadable(
                f"the receipt for record {min(head.seq for head in outside)} lies outside this log's"
                f" {self._previous.seq + 1} to {self._header.head.seq}, so it shows nothing;"
                " export the whole table"
            )
