"""Collects the outcomes in a log as it is verified, for the check against the journal."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from engine.journal.outcomes import ENTRY_MAKERS, Cause
from engine.messages import Decision
from engine.table import Table
from events.log.record import Record
from services.features.integrity.journal_check import Logged, digest_of
from services.features.journal.outcomes import RECORD_TYPES

_FIRST_RULES_WITH_A_JOURNAL = 3


class LoggedOutcomes:
    """Pass the records through `watching`, and give `note` each commit's decision in order."""

    def __init__(self) -> None:
        self._records: list[Record] = []
        self._digests: list[bytes] = []
        self._state: Any = None

    def watching(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if record.type in RECORD_TYPES:
                self._records.append(record)
            yield record

    def note(self, decision: Decision[Any]) -> None:
        for event in decision.events:
            if make := ENTRY_MAKERS.get(type(event)):
                record = self._records[len(self._digests)]
                cause = Cause(0, record.hash, record.seq, record.at)
                self._digests.append(digest_of(make(cause, event, self._state, decision.state)))
        self._state = decision.state

    def found(self) -> list[Logged]:
        is_recent = (
            isinstance(self._state, Table) and self._state.ruleset.version >= _FIRST_RULES_WITH_A_JOURNAL
        )
        pairs = zip_longest(self._records, self._digests)
        return [Logged(record.hash, record.seq, record.at, digest, is_recent) for record, digest in pairs]
