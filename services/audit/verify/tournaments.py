"""Verifies a whole tournament: its own log, the log of each of its tables, and that those logs agree."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from engine import shuffle, tournament
from engine.messages import Commanded, Decision, Order, Refusal
from engine.table import Inputs, Table
from engine.table.commands import CallOff
from engine.table.events import TableCreated
from engine.table.labels import Labels
from engine.table.values import MatchScore, Seed
from engine.tournament import Tournament, commands, tables, viewing
from engine.tournament.commands import RecordResult
from engine.tournament.events import TournamentCreated, TournamentRestored
from engine.tournament.settings import completed
from engine.tournament.viewing import Participant
from events.log import export_format
from events.log.export_format import Header
from events.log.export_reader import BadRecord, Inconclusive, Log
from events.log.record import Head, Record
from services.audit.verify import verify as verify_table
from services.audit.verify.claims import Claims, check_log
from services.audit.verify.comparing import compare
from services.audit.verify.redeciding import promised_seed
from services.audit.verify.verdict import Verdict
from services.platform.commit import codec
from services.platform.commit.tournaments import TOURNAMENTS

_COMMANDS = codec.any_command(*commands.ALL)
_WITH_A_SEED = (TournamentCreated.TYPE, TournamentRestored.TYPE)
_LONGEST_COMMIT = 1000  # in records; far above any real commit, and stops a forged one filling the memory


class TournamentVerdict(Verdict):
    """The result of verifying a tournament. At a fault, `table` and `seq` say where it is.

    The counts and `entropy` are of all its tables, and it lists no `deals`.
    It is `signed` if the service's key vouches for every log in it.
    """

    tournament: str = ""
    status: str = ""
    tables: int = 0
    standings: list[Participant] = []


class _Expected(msgspec.Struct):
    """What a tournament's log says of one table."""

    opening: TableCreated
    """The first record that the table should have, worked out when the table was paired."""
    paired_seq: int
    result: RecordResult | None = None
    result_seq: int = 0


def verify(
    first: Log, rest: Iterator[Log], hashes: Sequence[Head], claims_of: Callable[[Header], Claims]
) -> TournamentVerdict:
    """`hashes` are of the tournament's own records. Raises `Unreadable` as a table's `verify` does."""
    header = first[0]
    verdict = TournamentVerdict(
        table=header.table, head=header.head, tournament=header.table.partition(":")[2]
    )
    own = _OwnLog(header, verdict)
    check_log(first, own.check_rules, claims_of(header), hashes, verdict)
    if own.state is None or not verdict.ok:
        return verdict
    is_own_log_signed = verdict.signed
    for log in rest:
        _check_table(own.tables.pop(log[0].table, None), log, claims_of(log[0]), verdict, is_own_log_signed)
        if not verdict.ok:
            return verdict
    if missing := next((one for one in own.tables.values() if one.result), None):
        reason = f"The log of table {missing.opening.table} is missing, so its result has no ground."
        verdict.set_fault(missing.result_seq, reason)
    else:
        verdict.status = own.state.status
        verdict.standings = viewing.participants(own.state, Labels.of_names(header.names))
    return verdict


class _OwnLog:
    """Checks the tournament's own log by its rules, and collects what it says of each table."""

    def __init__(self, header: Header, verdict: Verdict) -> None:
        self.state: Tournament | None = None
        self.tables: dict[str, _Expected] = {}
        self._header, self._verdict = header, verdict
        self._sealed_seed_seq = 0
        """The first record that commits to a seed which this log doesn't show."""

    def check_rules(self, records: Iterator[Record]) -> None:
        commit: list[Record] = []
        for record in records:
            if commit and (record.type == Commanded.TYPE or len(commit) == _LONGEST_COMMIT):
                self._check_commit(commit)
                commit = []
            commit.append(record)
        if not commit:
            raise Inconclusive(1, "The log has no records.")
        try:
            self._check_commit(commit)
        except BadRecord as fault:
            # Whoever holds the file may have cut its last commit short.
            raise (Inconclusive(fault.seq, str(fault)) if fault.seq > commit[-1].seq else fault) from None

    def _check_commit(self, commit: list[Record]) -> None:
        sealed = (one.seq for one in commit if one.type in _WITH_A_SEED and not one.secret)
        self._sealed_seed_seq = self._sealed_seed_seq or next(sealed, 0)
        decision = self._decide(self.state, commit) if self.state else self._create(commit[0])
        if isinstance(decision, Refusal):
            raise BadRecord(commit[0].seq, f'The rules refuse record {commit[0].seq}: "{decision}"')
        if decision.state.status != "open" and self._sealed_seed_seq:
            raise _no_seed(self._sealed_seed_seq)
        compare(decision.events, commit, decision.state.at)
        state = self.state = decision.state
        self._verdict.restores += isinstance(decision.events[-1], TournamentRestored)
        for pairing in state.rounds[-1].pairings.values() if state.rounds else ():
            if pairing.table not in self.tables:
                opening = tables.opening(state, len(state.rounds), pairing, 0)
                self.tables[pairing.table] = _Expected(opening, commit[-1].seq)
        self._verdict.judged_through = commit[-1].seq

    def _create(self, record: Record) -> Decision[Tournament] | Refusal:
        created = _read(record, TournamentCreated)
        if record.seq != 1 or f"tournament:{created.tournament}" != self._header.table:
            raise Inconclusive(
                record.seq, "These aren't the first records of the tournament that the header names."
            )
        if created.secret and shuffle.commitment(created.secret.seed) != created.commitment:
            raise BadRecord(1, "The tournament's seed doesn't match its commitment.")
        state = tournament.evolve(None, created)
        try:
            # The log rightly lacks any option that was added to the game after the tournament began.
            terms = completed(created.terms, state.rules, record.at, state.ruleset)
            terms = replace(terms, options=created.terms.options)
        except Refusal as refusal:
            return refusal
        return Decision([replace(created, terms=terms, secret=created.secret or Seed(""))], state)

    def _decide(self, state: Tournament, commit: list[Record]) -> Decision[Tournament] | Refusal:
        record = commit[0]
        opened = _read(record, Commanded)
        try:
            command = msgspec.convert({**opened.args, "type": opened.command}, _COMMANDS)
        except msgspec.ValidationError as error:
            raise Inconclusive(
                record.seq, f"Record {record.seq} holds no command of a tournament: {error}."
            ) from None
        if isinstance(command, RecordResult) and (expected := self.tables.get(command.table)):
            expected.result, expected.result_seq = command, record.seq
        funds = opened.funds if isinstance(command, commands.Join) else None
        inputs = Inputs(record.at, promised_seed(commit, TournamentRestored))
        try:
            return tournament.decide(state, Order(opened.by, command, funds), inputs)
        except ValueError:
            raise _no_seed(self._sealed_seed_seq) from None


def _no_seed(seq: int) -> Inconclusive:
    return Inconclusive(seq, f"The seed in record {seq} is missing, and should be open: entries have closed.")


def _read(record: Record, kind: type[Any]) -> Any:
    if record.type != kind.TYPE:
        raise BadRecord(record.seq, f"Record {record.seq} is {record.type}, where {kind.TYPE} must be.")
    return codec.read(TOURNAMENTS.vocabulary(None), record, record.secret)


def _check_table(
    expected: _Expected | None, log: Log, claims: Claims, whole: TournamentVerdict, is_tournament_signed: bool
) -> None:
    """Verifies a table's log and compares it with the tournament's. Adds the outcome to `whole`."""
    header = log[0]
    if expected is None or header.previous or header.format != export_format.FORMAT:
        whole.table = header.table
        reason = f"This is no whole log of one of the tournament's tables, or it comes twice: {header.table}."
        whole.set_fault(1, reason)
        return
    seen = _Seen(wanted=expected.result.seq if expected.result else 0)
    own = verify_table(header, seen.noting(log[1]), claims=claims, on_judged=seen.note)
    whole.signed &= own.signed
    whole.set_aside += own.set_aside
    if not own.ok:
        whole.ok, whole.proof = False, own.proof
        whole.table, whole.seq, whole.reason = own.table, own.seq, own.reason
    elif fault := _disagreement(expected, seen):
        whole.set_fault(*fault)
        whole.proof = is_tournament_signed and own.signed and header.head.seq >= seen.wanted
    else:
        _add_up(whole, own)


def _add_up(whole: TournamentVerdict, own: Verdict) -> None:
    whole.tables += 1
    _add(whole, own, "games", "time_outs", "clocks_extended", "restores")
    _add(whole, own, "games_without_reveals", "games_without_fresh_entropy")
    for part in own.entropy:
        if total := next((one for one in whole.entropy if one.player == part.player), None):
            _add(total, part, "games", "fresh", "revealed", "missed", "last")
        else:
            whole.entropy.append(part)


def _add(total: object, part: object, *counts: str) -> None:
    for count in counts:
        setattr(total, count, getattr(total, count) + getattr(part, count))


class _Seen(msgspec.Struct):
    """What a table's own log shows: its first record, and its hash and final scores at record `wanted`."""

    wanted: int
    created: TableCreated | None = None
    hash: str = ""
    final_scores: tuple[MatchScore, ...] | None = None
    is_called_off: bool = False

    def noting(self, records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            self.hash = record.hash if record.seq == self.wanted else self.hash
            yield record

    def note(self, decision: Decision[Table]) -> None:
        table, opening = decision.state, decision.events[0]
        if isinstance(opening, TableCreated):
            self.created = opening
        self.is_called_off |= isinstance(opening, Commanded) and opening.command == CallOff.TYPE
        if table.seq == self.wanted and table.status == "closed" and table.match and not self.is_called_off:
            self.final_scores = table.match.scores


def _disagreement(expected: _Expected, seen: _Seen) -> tuple[int, str] | None:
    """The tournament's record that a table's log contradicts, and how."""
    table, result, seq = expected.opening.table, expected.result, expected.result_seq
    made = seen.created
    if made is None or replace(made, at=0) != replace(expected.opening, format=made.format):
        return expected.paired_seq, f"Table {table} wasn't made with the players and terms of its pairing."
    if result and (seen.hash != result.hash or seen.final_scores is None):
        return seq, f"The log of table {table} doesn't hold the end that its result names."
    if result and seen.final_scores != result.scores:
        return seq, f"The result that was counted for table {table} isn't the one that was played."
    return None
