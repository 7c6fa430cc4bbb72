"""Checks proofs that a log's games are in the service's journal."""

from collections.abc import Iterator, Mapping

from msgspec import json

from engine.journal import tree
from engine.journal.outcomes import ENTRY_MAKERS
from events.log import checkpoint
from events.log.checkpoint import Proof
from events.log.export_reader import Log
from events.log.receipt import Keys
from events.log.record import Record
from services.audit.verify.verdict import InJournal, Verdict

_OUTCOMES = {event.TYPE for event in ENTRY_MAKERS}


class Inclusion:
    """Pass each log through `watching` as it is verified, and then call `conclude`."""

    def __init__(self, proofs: Mapping[str, Proof], keys: Keys) -> None:
        """`proofs` are by the names of their files."""
        self._proofs = proofs
        self._signed = {
            name: checkpoint.parse(proof.note)
            for name, proof in proofs.items()
            if checkpoint.is_signed(proof.note, keys)
        }
        self._proved: dict[str, InJournal] = {}

    def watching(self, log: Log) -> Log:
        def records() -> Iterator[Record]:
            for record in log[1]:
                if record.type in _OUTCOMES:
                    self._try_proofs(log[0].table, record)
                yield record

        return (log[0], records()) if self._proofs else log

    def conclude(self, verdict: Verdict) -> None:
        """Adds to a verdict what was proved. A proof that shows nothing about this file is set aside."""
        verdict.journal = list(self._proved.values())
        for name in self._proofs:
            if name not in self._signed:
                verdict.set_aside.append(f"The proof in {name} isn't signed by any of these keys.")
            elif name not in self._proved and verdict.ok:  # a fault leaves some records unread
                verdict.set_aside.append(f"The proof in {name} is altered, or is of no game in this log.")

    def _try_proofs(self, table: str, record: Record) -> None:
        for name, (origin, size, root) in self._signed.items():
            position, path, _ = self._proofs[name]
            if tree.proves(path, record.hash, position, size, root):
                game = json.decode(record.data, type=dict).get("number")
                self._proved[name] = InJournal(table, game, record.seq, position, origin, size)
