"""Holds each commit of a log against the rules, for as far as its secrets are open."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from engine import table, unicode
from engine.messages import Commanded, Decision, UnknownVersion
from engine.table import Table
from engine.table import events as e
from events.log.export_format import Header
from events.log.export_reader import BadRecord, Inconclusive
from events.log.record import GENESIS, NO_SECRET, Record
from services.audit.verify import redeciding
from services.audit.verify.comparing import compare
from services.audit.verify.redeciding import UNKNOWN_SEED, read
from services.audit.verify.tally import VerdictCounter
from services.audit.verify.verdict import Verdict
from services.audit.verify.withheld import Withheld
from services.platform.commit import codec
from services.platform.commit.tables import TABLES

_NOT_IN_A_SEALED_GAME = frozenset(
    event.TYPE
    for event in (
        e.GameEnded, e.EscrowPaid, e.EscrowRolledOver, e.EscrowRefunded, e.GameSettled, e.GameStarted,
        e.TableClosed, e.TableRestored,
    )
)  # fmt: skip


Observer = Callable[[Decision[Table]], None]
"""Is shown each commit that proves sound."""


class Verifier:
    """Examines a log commit by commit. Once a game is sealed, the rest of the log must be that game."""

    def __init__(self, header: Header, on_judged: Observer = lambda decision: None) -> None:
        first = (header.previous or GENESIS).seq + 1
        self.verdict = Verdict(
            judged_from=first, judged_through=first - 1, table=header.table, head=header.head
        )
        self._header = header
        self._table: Table | None = None
        self._sealed = False
        self._on_judged = on_judged
        self.had_every_input = True
        """Whether the last commit was understood, and judged on all that it was decided from."""
        self._withheld = Withheld()
        self._tally = VerdictCounter(self.verdict, header.game)

    def examine(self, commit: Sequence[Record]) -> None:
        """Raises `BadRecord` unless the rules give this commit, under some version of Unicode."""
        self.had_every_input = commit[-1].seq < self._header.head.seq or self.can_examine_part(commit)
        try:
            self._examine(commit)
        except BadRecord as fault:
            for version in unicode.VERSIONS[1:]:
                with suppress(BadRecord), unicode.using(version):
                    return self._examine(commit)
            self.had_every_input &= self._knows(commit)
            raise fault from None

    def _knows(self, commit: Sequence[Record]) -> bool:
        """Whether this version has all its types and fields. A later one may have added some."""
        try:
            for record in commit:
                codec.read(TABLES.vocabulary(self._table), record, record.secret)
        except UnknownVersion:
            return False
        return True

    def _examine(self, commit: Sequence[Record]) -> None:
        with _blaming(commit[0]):
            if self._table is None:
                self._begin(commit)
            elif self._sealed or redeciding.needs_a_sealed_move(self._table, commit):
                self._follow(self._table, commit)
            else:
                self._accept(redeciding.command(self._table, commit), commit)

    def can_examine_part(self, records: Sequence[Record]) -> bool:
        """Whether these first records of a commit hold all that it was decided from."""
        if self._table is None and self.verdict.judged_from > 1:
            return any(record.type == e.GameStarted.TYPE for record in records)
        return any(record.type not in (Commanded.TYPE, *redeciding.EXTENSIONS) for record in records)

    def finish(self) -> None:
        if self._table is None:
            raise Inconclusive(self.verdict.judged_from, "The log has no records.")
        game, latest = self._header.game, self._table.game.number if self._table.game else 0
        if game is not None and latest < game:
            raise Inconclusive(
                self._header.head.seq + 1, f"The log stops before game {game}, which its header names."
            )

    def _begin(self, commit: Sequence[Record]) -> None:
        if commit[0].seq == 1:
            decision = redeciding.creation(commit)
        else:
            place = self._place_of_restatement(commit)
            decision = redeciding.opening(commit[place:])
            self._withheld = Withheld(decision.state.dealt.number)
            self._withheld.note(commit[:place])
            commit = commit[place:]
            self.verdict.judged_from = commit[0].seq + 1
        if decision.state.id != self._header.table:
            raise Inconclusive(commit[0].seq, "These are the records of another table than the header names.")
        self._accept(decision, commit)

    def _place_of_restatement(self, commit: Sequence[Record]) -> int:
        """The position of `game_started` in the first commit of one game's log.

        That log begins where the game before it started, which is when its seed was first promised.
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
        self._tally.count(decision)
        self._on_judged(decision)
        self.verdict.judged_through = commit[-1].seq

    def _start_sealed_game(self, decision: Decision[Table], commit: Sequence[Record]) -> None:
        """Judges the start of a game whose seed is still sealed.

        Up to the deal the seed decides nothing but the first lead, so that much is still compared.
        """
        self.had_every_input = False
        dealt_at = 1 + [type(event) for event in decision.events].index(e.GameStarted)
        public = [
            replace(record, secret=NO_SECRET) if record.type == e.GameStarted.TYPE else record
            for record in commit[:dealt_at]
        ]
        compare(decision.events[:dealt_at], public, decision.state.at)
        self._withheld.note(commit[:dealt_at])
        self._follow(table.evolve(None, read(commit[dealt_at - 1], e.GameStarted)), commit[dealt_at:])

    def _follow(self, state: Table, records: Sequence[Record]) -> None:
        """Folds what can't be judged, which shows at least that it is a game in progress."""
        self.had_every_input = False
        for record in records:
            self._withheld.note([record])
            is_a_second_seed = record.type == e.SeedCommitted.TYPE and state.next_seed is not None
            if record.type in _NOT_IN_A_SEALED_GAME or is_a_second_seed:
                raise BadRecord(
                    record.seq,
                    f"Record {record.seq} is {record.type}, but game {state.dealt.number} hasn't ended.",
                )
            with _blaming(record):
                try:
                    event = codec.read(TABLES.vocabulary(state), record, record.secret)
                except UnknownVersion as error:  # the table's versions are known, so the record is wrong
                    raise BadRecord(record.seq, f"R{str(error)[1:]}.") from None
                state = table.evolve(state, event)
        self._table, self._sealed = state, True


@contextmanager
def _blaming(record: Record) -> Iterator[None]:
    """Turns any failure in the block into a fault at this record.

    A restatement and a sealed game are taken on trust, so forged ones can make nonsense of the rules.
    """
    try:
        yield
    except (BadRecord, UnknownVersion):
        raise
    except Exception as error:
        raise BadRecord(
            record.seq, f"Record {record.seq} makes no sense at this table ({error!r})."
        ) from None
