"""What a client keeps of the journal: a checkpoint, the games yet to be checked, and evidence of faults."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock

MOST_GAMES = 1000
MOST_FAULTS = 20  # of each kind, so that faults of one kind can't push out the evidence of another
MISSES_TO_REPORT = 2

_LOCK_WAIT_S = 0.5

log = logging.getLogger("croupier_client")


class PendingGame(NamedTuple):
    """A settled game that the service has yet to prove is in the journal."""

    table: str
    number: int
    hash: str
    """The hash of its `game_settled` record."""
    since_s: float
    """When it was seen settled, or last counted as missing."""
    misses: int = 0

    @property
    def is_reported(self) -> bool:
        return self.misses >= MISSES_TO_REPORT


class JournalFault(NamedTuple):
    """Something wrong with the journal, and the evidence of it."""

    kind: Literal["changed", "badly_signed", "bad_proof", "missing"]
    why: str
    kept: str | None
    """The signed checkpoint that this client had before."""
    offered: str
    """The checkpoint that the service then gave."""
    hash: str | None = None
    """For a fault about one game, the hash of its `game_settled` record."""


@dataclass
class JournalStatus:
    """Where this client's checks of the journal stand."""

    checkpoint: str | None = None
    """The latest signed checkpoint."""
    checked_at_s: float = 0
    pending: list[PendingGame] = field(default_factory=list)
    faults: list[JournalFault] = field(default_factory=list)

    @property
    def has_work(self) -> bool:
        """Whether a game needs a check. A game that has been reported is only asked about with others."""
        return not all(game.is_reported for game in self.pending)

    def add_game(self, game: PendingGame) -> None:
        if all(other.hash != game.hash for other in self.pending):
            self.pending = [*self.pending, game][-MOST_GAMES:]

    def add_fault(self, fault: JournalFault) -> bool:
        """Returns False if the fault is known: one of its kind for that game, or for that kept checkpoint."""
        alike = [other for other in self.faults if other.kind == fault.kind]
        if any((other.hash or other.kept) == (fault.hash or fault.kept) for other in alike):
            return False
        if len(alike) >= MOST_FAULTS:
            self.faults.remove(alike[-1])  # the first faults are the ones that show what began it
        self.faults.append(fault)
        return True


class JournalStore:
    """Holds the status in `journal.json` in the folder, or in memory if there is no folder."""

    def __init__(self, folder: Path | None) -> None:
        self.file = folder and folder / "journal.json"
        self._in_memory = JournalStatus()

    def read(self) -> JournalStatus:
        """A copy of the status."""
        if not self.file:
            held = self._in_memory
            return JournalStatus(held.checkpoint, held.checked_at_s, [*held.pending], [*held.faults])
        try:
            return _decoded(self.file.read_bytes())
        except FileNotFoundError:
            return JournalStatus()
        except (ValueError, TypeError, KeyError):
            aside = self.file.replace(self.file.with_suffix(".damaged"))
            log.warning(
                "The journal's checks start afresh, since their file was damaged. It is now %s", aside
            )
            return JournalStatus()

    @contextmanager
    def editing(self) -> Iterator[JournalStatus]:
        """Saves the changes made in the block, which must not await. Processes may share the folder."""
        if not self.file:
            yield self._in_memory
            return
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.file.with_suffix(".lock"), timeout=_LOCK_WAIT_S):
            yield (status := self.read())
            lists = {name: [one._asdict() for one in getattr(status, name)] for name in ("pending", "faults")}
            unfinished = self.file.with_suffix(".partial")
            unfinished.write_text(json.dumps(vars(status) | lists), "ascii")
            unfinished.replace(self.file)


def _decoded(saved: bytes) -> JournalStatus:
    match json.loads(saved):
        case {
            "checkpoint": str() | None as checkpoint,
            "checked_at_s": at_s,
            "pending": [*games],
            "faults": [*found],
        }:
            pending = [PendingGame(**one) for one in games]
            faults = [JournalFault(**one) for one in found]
            return JournalStatus(checkpoint, float(at_s), pending, faults)
    raise ValueError("it isn't a status")
