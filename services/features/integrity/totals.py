"""What an audit adds up to, as `--json` prints it."""

from dataclasses import dataclass, field

from services.features.integrity.job import Audited
from services.platform.commit.tournaments import TOURNAMENTS


@dataclass
class TableProblem:
    table: str
    seq: int | None
    reason: str | None

    @property
    def place(self) -> str:
        """Where the problem is, in words."""
        if self.table.startswith("journal:"):
            return "the journal"
        return self.table.replace(":", " ") if ":" in self.table else f"table {self.table}"


@dataclass
class AuditReport:
    """`records` and `games` count what was verified. `ok` means that no table is at fault or unreadable."""

    ok: bool = True
    tables: int = 0
    records: int = 0
    games: int = 0
    games_without_reveals: int = 0
    reveals_missed: int = 0
    faults: list[TableProblem] = field(default_factory=list)
    unreadable: list[TableProblem] = field(default_factory=list)
    tournaments: int = 0
    journal_entries: int = 0
    journal_checked: bool = True
    """False until the journal is backfilled, since until then it may rightly lack older games."""
    findings: int = 0
    """How many patterns the screening flagged. They are no faults, and leave `ok` alone."""
    gaps: list[str] = field(default_factory=list)
    """A sentence for each thing that couldn't be checked or filled in."""

    def add(self, found: Audited) -> None:
        if found.table.startswith(f"{TOURNAMENTS.name}:"):
            self.tournaments += found.outcome != "skipped"
        else:
            self.tables += found.outcome != "skipped"
        self.records += found.records
        self.games += found.games
        self.games_without_reveals += found.games_without_reveals
        self.reveals_missed += found.reveals_missed
        if found.outcome in ("fault", "unreadable"):
            self.add_problem(TableProblem(found.table, found.seq, found.reason), found.outcome == "fault")

    def add_problem(self, problem: TableProblem, is_fault: bool) -> None:
        (self.faults if is_fault else self.unreadable).append(problem)
        self.ok = False
