"""Verifies a log offline: its hash chain, its seals, and that the rules give every commit."""

from collections.abc import Iterable, Sequence

from events.log.export_format import Header
from events.log.record import Head, Record
from services.audit.verify.claims import NO_CLAIMS, Claims, check_log
from services.audit.verify.verdict import Verdict
from services.audit.verify.verifier import Observer, Verifier


def verify(
    header: Header,
    records: Iterable[Record],
    kept_hashes: Sequence[Head] = (),
    *,
    claims: Claims = NO_CLAIMS,
    on_judged: Observer = lambda decision: None,
) -> Verdict:
    """Returns the verdict on a table's log. Raises `Unreadable` if it needs rules that aren't installed."""
    verifier, kept = Verifier(header, on_judged), (*kept_hashes, *header.hashes)
    check_log((header, iter(records)), verifier.check_rules, claims, kept, verifier.verdict)
    return verifier.verdict
