"""Verifies a log with nothing but the log: its chain, its seals, and every commit by the rules."""

from collections.abc import Iterable, Iterator, Sequence

from engine.messages import Commanded, UnknownVersion
from events import chain
from events.logfile import Header
from events.logreader import BadRecord, Unreadable
from events.record import Head, Record
from services.audit.judging import Judge
from services.audit.verdict import Verdict

_LONGEST_COMMIT = 10_000  # records; no real one comes near, and a forged one must not fill the memory


def verify(header: Header, records: Iterable[Record], kept: Sequence[Head] = ()) -> Verdict:
    """`kept` are hashes that somebody noted at the time. Raises `Unreadable` for rules that we lack."""
    judge = Judge(header)
    try:
        _present(judge, chain.matching(kept, header, chain.checked(header, records)))
    except BadRecord as fault:
        judge.verdict.condemn(fault.seq, str(fault))
    except UnknownVersion as error:
        raise Unreadable(f"{error}; upgrade it") from None
    return judge.verdict


def _present(judge: Judge, records: Iterator[Record]) -> None:
    """Hands the judge one commit at a time."""
    commit: list[Record] = []
    while True:
        try:
            record = next(records, None)
        except BadRecord as broken:
            raise _earlier_fault(judge, commit, broken) or broken from None
        if commit and (record is None or record.type == Commanded.TYPE or len(commit) == _LONGEST_COMMIT):
            judge.examine(commit)
            commit = []
        if record is None:
            return judge.finish()
        commit.append(record)


def _earlier_fault(judge: Judge, unexamined: list[Record], broken: BadRecord) -> BadRecord | None:
    """The records just before a break in the chain may break the rules, and then they come first."""
    try:
        if judge.can_examine_part(unexamined):
            judge.examine(unexamined)
    except BadRecord as fault:
        return fault if fault.seq < broken.seq else None
    return None
