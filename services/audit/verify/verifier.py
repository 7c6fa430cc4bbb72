"""Checks that the rules give each commit of a table's log, as far as the log's secrets are open."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from engine import table, unicode
from engine.messages import Commanded, Decision, UnknownVersion
from engine.table import Table
from engine.table import events as e
from engine.table.labels import Labels
from events.log.export_format import Header
from events.log.export_reader import BadRecord, Inconclusive
from events.log.record import NO_SECRET, Record
from services.audit.verify import redeciding
from services.audit.verify.comparing import compare
from services.audit.verify.redeciding import UNKNOWN_SEED, read
from services.audit.verify.tally import VerdictCounter
from services.audit.verify.verdict import Verdict
from services.audit.verify.withheld import Withheld
from services.platform.commit import codec
from services.platform.commit.tables import TABLES

_LONGEST_COMMIT = 10_000  # in records; far above any real commit, and stops a forged one filling the memory
_NOT_IN_A_SEALED_GAME = frozenset(
    event.TYPE
    for event in (
        e.GameEnded, e.EscrowPaid, e.EscrowRolledOver, e.EscrowRefunded, e.GameSettled, e.GameStarted,
        e.TableClosed, e.TableRestored,
    )
)  # fmt: skip

Observer = Callable[[Decision[Table]], None]
"""A callback that is given each commit that passes the check."""


class Verifier:
    """Checks a log commit by commit. A running game's secrets are sealed, so that game must end the log."""

    def __init__(self, header: Header, on_judged: Observer) -> None:
        first = header.start.seq + 1
        self.verdict = Verdict(
            judged_from=first, judged_through=first - 1, table=header.table, head=header.head
        )
        self._header = header
        self._table: Table | None = None
        self._sealed = False
        self._on_judged = on_judged
        self._had_every_input = True
        """True if the last commit was fully decoded, and the log had all that it was decided from."""
        self._withheld = Withheld()
        self._counter = VerdictCounter(self.verdict, header.game, Labels.of_names(header.names))

    def check_rules(self, records: Iterator[Record]) -> None:
        """Raises `BadRecord` at the first fault, or `Inconclusive` if that commit lacks an input."""
        try:
            for commit in self._commits(records):
                self._check_commit(commit)
            self._check_end()
        except BadRecord as fault:
            raise (fault if self._had_every_input else Inconclusive(fault.seq, str(fault))) from None

    def _commits(self, records: Iterator[Record]) -> Iterator[list[Record]]:
        commit: list[Record] = []
        try:
            for record in records:
                if commit and (record.type == Commanded.TYPE or len(commit) == _LONGEST_COMMIT):
                    yield commit
                    commit = []
                commit.append(record)
        except BadRecord as chain_break:
            # Check the records before the broken link first, since the earliest fault is the one to report.
            try:
                if self._holds_its_inputs(commit):
                    self._check_commit(commit)
            except BadRecord as fault:
                raise (fault if fault.seq < chain_break.seq else chain_break) from None
            raise
        if commit:
            yield commit

    def _check_commit(self, commit: Sequence[Record]) -> None:
        """Raises `BadRecord` unless the rules give this commit, under some version of Unicode."""
        self._had_every_input = commit[-1].seq < self._header.head.seq or self._holds_its_inputs(commit)
        try:
            self._apply(commit)
        except BadRecord as fault:
            for version in unicode.VERSIONS[1:]:
                with suppress(BadRecord), unicode.using(version):
                    return self._apply(commit)
            self._had_every_input &= self._can_decode(commit)
            raise fault from None

    def _can_decode(self, commit: Sequence[Record]) -> bool:
        """False if the commit has a type or field that a later version of Croupier may have added."""
        try:
            for record in commit:
                codec.read(TABLES.vocabulary(self._table), record, record.secret)
        except UnknownVersion:
            return False
        return True

    def _apply(self, commit: Sequence[Record]) -> None:
        with _as_fault_at(commit[0]):
            if self._table is None:
                self._begin(commit)
            elif self._sealed or redeciding.needs_a_sealed_move(self._table, commit):
                self._fold_sealed(self._table, commit)
            else:
                self._accept(redeciding.command(self._table, commit), commit)

    def _holds_its_inputs(self, records: Sequence[Record]) -> bool:
        """True if a commit that may have been cut short still has all that it was decided from."""
        if self._table is None and self.verdict.judged_from > 1:
            return any(record.type == e.GameStarted.TYPE for record in records)
        return any(record.type not in (Commanded.TYPE, *redeciding.EXTENSIONS) for record in records)

    def _check_end(self) -> None:
        if self._table is None:
            raise Inconclusive(self.verdict.judged_from, "The log has no records.")
        game, latest = self._header.game, self._table.game.number if self._table.game else 0
        if game is not None and latest < game:
            reason = f"The log stops before game {game}, which its header names."
            raise Inconclusive(self._header.head.seq + 1, reason)

    def _begin(self, commit: Sequence[Record]) -> None:
        if commit[0].seq == 1:
            decision = redeciding.creation(commit)
        else:
            place = self._find_game_started(commit)
            decision = redeciding.opening(commit[place:])
            self._withheld = Withheld(decision.state.dealt.number)
            self._withheld.note(commit[:place])
            commit = commit[place:]
            self.verdict.judged_from = commit[0].seq + 1
        if decision.state.id != self._header.table:
            raise Inconclusive(commit[0].seq, "These are the records of another table than the header names.")
        self._accept(decision, commit)

    def _find_game_started(self, commit: Sequence[Record]) -> int:
        """The position of `game_started` in the first commit of one game's log.

        The log of game N begins where game N - 1 started, since that is when game N's seed was committed to.
        """
        for place, record in enumerate(commit):
            if record.type == e.GameStarted.TYPE and commit[0].type == Commanded.TYPE:
                redeciding.require_known_versions(record)
                if self._header.game is None or read(record, e.GameStarted).number < self._header.game:
                    return place
        raise Inconclusive(
            commit[0].seq, "One game's log must begin with the commit that holds its seed's commitment."
        )

    def _accept(self, decision: Decision[Table], commit: Sequence[Record]) -> None:
        if decision.state.game and decision.state.game.seed == UNKNOWN_SEED:
            self._start_sealed_game(decision, commit)
            return
        compare(decision.events, commit, decision.state.at)
        self._table = decision.state
        self._withheld.note(commit)
        self._counter.count(decision)
        self._on_judged(decision)
        self.verdict.judged_through = commit[-1].seq

    def _start_sealed_game(self, decision: Decision[Table], commit: Sequence[Record]) -> None:
        """Judges the start of a game whose seed is still sealed.

        Before the deal, the seed decides only who leads first, so the records up to there are still compared.
        """
        self._had_every_input = False
        dealt_at = 1 + [type(event) for event in decision.events].index(e.GameStarted)
        public = [
            replace(record, secret=NO_SECRET) if record.type == e.GameStarted.TYPE else record
            for record in commit[:dealt_at]
        ]
        compare(decision.events[:dealt_at], public, decision.state.at)
        self._withheld.note(commit[:dealt_at])
        self._fold_sealed(table.evolve(None, read(commit[dealt_at - 1], e.GameStarted)), commit[dealt_at:])

    def _fold_sealed(self, state: Table, records: Sequence[Record]) -> None:
        """Folds a sealed game's records without re-deciding them. Checks only that they fit the game."""
        self._had_every_input = False
        for record in records:
            self._withheld.note([record])
            is_a_second_seed = record.type == e.SeedCommitted.TYPE and state.next_seed is not None
            if record.type in _NOT_IN_A_SEALED_GAME or is_a_second_seed:
                reason = f"Record {record.seq} is {record.type}, but game {state.dealt.number} hasn't ended."
                raise BadRecord(record.seq, reason)
            with _as_fault_at(record):
                try:
                    event = codec.read(TABLES.vocabulary(state), record, record.secret)
                except UnknownVersion as error:  # the table's versions are known, so the record is wrong
                    raise BadRecord(record.seq, f"R{str(error)[1:]}.") from None
                state = table.evolve(state, event)
        self._table, self._sealed = state, True


@contextmanager
def _as_fault_at(record: Record) -> Iterator[None]:
    """Turns any failure in the block into a fault at this record.

    A game's opening snapshot and a sealed game's records are trusted, so forged ones can crash the rules.
    """
    try:
        yield
    except (BadRecord, UnknownVersion):
        raise
    except Exception as error:
        raise BadRecord(
            record.seq, f"Record {record.seq} makes no sense at this table ({error!r})."
        ) from None
