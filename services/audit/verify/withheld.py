"""Checks that a log shows the secrets of every finished game, or a forger could leave out the evidence."""

from collections.abc import Iterable

from engine.messages import MAX_INTEGER
from engine.table import events as e
from events.log.export_reader import Inconclusive
from events.log.record import Record
from services.audit.verify.redeciding import read


class Withheld:
    def __init__(self, game: int = 1) -> None:
        self._game = game
        """The number of the next game to end."""
        self._first: dict[int, int] = {}
        """For each game, the first record that lacks a secret which opens when that game ends."""

    def note(self, records: Iterable[Record]) -> None:
        for record in records:
            if record.seal and not record.secret:
                promised = record.type == e.SeedCommitted.TYPE
                self._first.setdefault(
                    read(record, e.SeedCommitted).game if promised else self._game, record.seq
                )
            if record.type == e.GameEnded.TYPE:
                self._require_open(self._game, f"game {self._game} is over")
                self._game += 1
            elif record.type == e.TableClosed.TYPE:
                self._game = MAX_INTEGER
            if self._game == MAX_INTEGER:
                self._require_open(MAX_INTEGER, "the table is closed")

    def _require_open(self, through: int, because: str) -> None:
        if seq := min((seq for game, seq in self._first.items() if game <= through), default=0):
            raise Inconclusive(seq, f"The secret of record {seq} is missing, and should be open: {because}.")
