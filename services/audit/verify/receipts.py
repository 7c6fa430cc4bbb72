"""Verifies an exported file with its receipts. Valid ones become claims, and the others are set aside."""

from collections.abc import Iterator, Sequence

from events.log import receipt
from events.log.export_format import FORMAT, Header
from events.log.export_reader import Log
from events.log.receipt import BadReceipt, Keys
from events.log.record import Head
from services.audit.verify import tournaments, verify
from services.audit.verify.claims import Claims
from services.audit.verify.verdict import Verdict


class Receipts:
    """The receipts that were `given` on the command line, and those in each log's header.

    Each is checked alone, so a bad one never affects another. Without `keys`, no signature is checked.
    """

    def __init__(self, keys: Keys | None, given: Sequence[str]) -> None:
        self.set_aside: list[str] = []
        """For each receipt that can't be used, a sentence that says why."""
        self._keys = keys
        self._unused: dict[str, dict[str, object]] = {}  # by table, and then by the receipt's description
        for number, text in enumerate(given, 1):
            description = f"Receipt {number} on the command line"
            try:
                self._unused.setdefault(receipt.parse(text).table, {})[description] = text
            except BadReceipt as why:
                self.set_aside.append(f"{description} {why}.")

    def claims_of(self, header: Header) -> Claims:
        """Returns the heads that the valid receipts name in this log."""
        found = self._unused.pop(header.table, {})
        if header.receipt and (self._keys is not None or header.receipts):
            found[f"The export's own receipt for {header.table}"] = header.receipt
        found |= {f"Receipt {number} in the header": text for number, text in enumerate(header.receipts, 1)}
        heads = []
        for description, text in found.items():
            try:
                heads.append(receipt.read(text, header.table, self._keys))
            except BadReceipt as why:
                self.set_aside.append(f"{description} {why}.")
        return Claims(tuple(heads), are_signed=self._keys is not None)

    def set_aside_the_unused(self) -> None:
        """Sets aside the given receipts whose table had no log in the file."""
        for table, found in self._unused.items():
            self.set_aside += [
                f"{description} is for the table {table}, whose log isn't in this file."
                for description in found
            ]


def verify_file(first: Log, rest: Iterator[Log], kept_hashes: Sequence[Head], receipts: Receipts) -> Verdict:
    """The verdict on a table's log, or on a tournament's log and the logs of its tables."""
    if is_table := first[0].format == FORMAT:
        verdict = verify(*first, kept_hashes, claims=receipts.claims_of(first[0]))
    else:
        verdict = tournaments.verify(first, rest, kept_hashes, receipts.claims_of)
    if is_table or verdict.ok:  # after a fault in a tournament, some of its tables' logs are left unread
        receipts.set_aside_the_unused()
    verdict.set_aside = receipts.set_aside + verdict.set_aside
    return verdict
