"""Verifies a log with nothing but the log: its chain, its seals, and every commit by the rules."""

from collections.abc import Iterable, Iterator, Sequence

from engine.messages import Commanded, UnknownVersion
from events.log import chain
from events.log.export_format import Header
from events.log.export_reader import BadRecord, Inconclusive, Unreadable
from events.log.record import Head, Record
from services.audit.verify.claims import NO_CLAIMS, Claims, Witness
from services.audit.verify.verdict import Verdict
from services.audit.verify.verifier import Observer, Verifier

_LONGEST_COMMIT = 10_000  # records; no real one comes near, and a forged one must not fill the memory


def verify(
    header: Header,
    records: Iterable[Record],
    receipts: Sequence[Head] = (),
    *,
    claims: Claims = NO_CLAIMS,
    on_judged: Observer = lambda decision: None,
) -> Verdict:
    """The verdict on a log. Raises `Unreadable` for rules that we lack.

    `receipts` are hashes that somebody noted at the time.
    """
    verifier = Verifier(header, on_judged)
    witness = Witness(header, records, claims, (*receipts, *header.hashes))
    broken_rule = None
    try:
        _present(verifier, chain.in_time(witness.records))
    except BadRecord as fault:
        verifier.verdict.condemn(fault.seq, str(fault))
        if verifier.had_every_input and not isinstance(fault, Inconclusive):
            broken_rule = fault.seq
    except UnknownVersion as error:
        raise Unreadable(f"{error}; {error.advice}") from None
    witness.testify(verifier.verdict, broken_rule)
    return verifier.verdict


def _present(verifier: Verifier, records: Iterator[Record]) -> None:
    """Hands the verifier one commit at a time."""
    commit: list[Record] = []
    while True:
        try:
            record = next(records, None)
        except BadRecord as broken:
            raise _earlier_fault(verifier, commit, broken) or broken from None
        if commit and (record is None or record.type == Commanded.TYPE or len(commit) == _LONGEST_COMMIT):
            verifier.examine(commit)
            commit = []
        if record is None:
            return verifier.finish()
        commit.append(record)


def _earlier_fault(verifier: Verifier, unexamined: list[Record], broken: BadRecord) -> BadRecord | None:
    """The first fault, given a break in the chain.

    The records just before a break in the chain may break the rules, and then they come first.
    """
    try:
        if verifier.can_examine_part(unexamined):
            verifier.examine(unexamined)
    except BadRecord as fault:
        return fault if fault.seq < broken.seq else None
    return None
