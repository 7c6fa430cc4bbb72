"""Verifies a log with nothing but the log: its chain, its seals, and every commit by the rules."""

from collections.abc import Iterable, Iterator, Sequence

from engine import table
from engine.messages import MAX_INTEGER, Commanded, Decision, UnknownVersion
from engine.table import Table
from engine.table import events as e
from events import chain
from events.logfile import Header
from events.logreader import BadRecord, Unreadable
from events.record import GENESIS, Head, Record
from services.audit import comparing, redeciding
from services.audit.redeciding import read
from services.audit.verdict import Freshness, Verdict
from services.journal import codec
from services.journal.tables import TABLES

_LONGEST_COMMIT = 10_000  # records; no real one comes near, and a forged one must not fill the memory
_ONLY_AFTER_A_GAME = frozenset(
    event.TYPE for event in (e.GameStarted, e.EscrowPaid, e.EscrowRolledOver, e.EscrowRefunded, e.GameSettled)
)


def verify(header: Header, records: Iterable[Record], kept: Sequence[Head] = ()) -> Verdict:
    """`kept` are hashes that somebody noted at the time. Raises `Unreadable` for rules that we lack."""
    audit = _Audit(header)
    try:
        for commit in _commits(_against(kept, header, chain.checked(header, records))):
            audit.examine(commit)
        audit.finish()
    except BadRecord as fault:
        audit.condemn(fault)
    except UnknownVersion as error:
        raise Unreadable(f"{error}; upgrade it") from None
    return audit.verdict


def _against(kept: Sequence[Head], header: Header, records: Iterator[Record]) -> Iterator[Record]:
    def check(head: Head) -> None:
        if hashes.get(head.seq, {head.hash}) != {head.hash}:
            raise BadRecord(
                head.seq, f"Record {head.seq} hasn't the hash that was kept, so this is another history."
            )

    hashes: dict[int, set[str]] = {}
    for head in kept:
        hashes.setdefault(head.seq, set()).add(head.hash)
    previous = header.previous or GENESIS
    check(previous)
    for record in records:
        if record.seq in hashes:
            check(record.head)
        yield record
    for seq in sorted(hashes):
        if not previous.seq <= seq <= header.head.seq:
            span = f"{previous.seq + 1} to {header.head.seq}"
            raise BadRecord(seq, f"Record {seq}, whose hash was kept, isn't among this log's {span}.")


def _commits(records: Iterator[Record]) -> Iterator[list[Record]]:
    commit: list[Record] = []
    for record in records:
        if commit and (record.type == Commanded.TYPE or len(commit) == _LONGEST_COMMIT):
            yield commit
            commit = []
        commit.append(record)
    if commit:
        yield commit


class _Audit:
    def __init__(self, header: Header) -> None:
        first = (header.previous or GENESIS).seq + 1
        self.verdict = Verdict(
            judged_from=first, judged_through=first - 1, table=header.table, head=header.head
        )
        self._header = header
        self._table: Table | None = None
        self._judging = True
        self._withheld: dict[int, int] = {}
        """For each game, the first record whose secret opens with it and isn't here."""
        self._freshness: dict[str, Freshness] = {}

    def examine(self, commit: list[Record]) -> None:
        try:
            if self._table is None and commit[0].seq > 1:
                commit = self._from_the_restatement(commit)
            self._note_withheld(commit)
            self._judging = self._judging and self._can_judge(commit)
            self._table = self._judge(commit) if self._judging else self._follow(commit)
        except (BadRecord, UnknownVersion):
            raise
        except Exception as error:
            # What one game's log restates is taken on trust, so a forged one can make nonsense of the rules.
            seq = commit[0].seq
            raise BadRecord(
                seq, f"The commit at record {seq} makes no sense at this table ({error!r})."
            ) from None
        if self._table.id != self._header.table:
            raise BadRecord(commit[0].seq, "These are the records of another table than the header names.")

    def finish(self) -> None:
        if self._table is None:
            raise BadRecord(self.verdict.judged_from, "The log has no records.")
        game, latest = self._header.game, self._table.game.number if self._table.game else 0
        if game is not None and latest < game:
            raise BadRecord(
                self._header.head.seq + 1, f"The log stops before game {game}, which its header names."
            )

    def condemn(self, fault: BadRecord) -> None:
        verdict = self.verdict
        verdict.ok, verdict.seq, verdict.reason = False, fault.seq, str(fault)
        verdict.judged_through = max(0, min(verdict.judged_through, fault.seq - 1))

    def _from_the_restatement(self, commit: list[Record]) -> list[Record]:
        for place, record in enumerate(commit):
            if record.type == e.GameStarted.TYPE and commit[0].type == Commanded.TYPE:
                number = read(record, e.GameStarted).number
                if self._header.game is not None and number >= self._header.game:
                    break
                self.verdict.judged_from = record.seq + 1
                self._note_withheld(commit[:place], number)
                return commit[place:]
        raise BadRecord(
            commit[0].seq, "One game's log must begin with the commit that holds its seed's commitment."
        )

    def _note_withheld(self, commit: list[Record], game: int | None = None) -> None:
        game = game or (self._table.games_finished + 1 if self._table else 1)
        for record in commit:
            if self._table is None and record.type == e.GameStarted.TYPE:
                game = read(record, e.GameStarted).number
            if record.seal and not record.secret:
                promised = record.type == e.SeedCommitted.TYPE
                self._withheld.setdefault(
                    read(record, e.SeedCommitted).game if promised else game, record.seq
                )
            if self._withheld and record.type == e.TableClosed.TYPE:
                self._require_open(MAX_INTEGER, "the table is closed")
            elif self._withheld and record.type == e.GameEnded.TYPE:
                self._require_open(game, f"game {game} is over")

    def _require_open(self, through: int, because: str) -> None:
        if seq := min((seq for game, seq in self._withheld.items() if game <= through), default=0):
            raise BadRecord(seq, f"The secret of record {seq} is missing, and should be open: {because}.")

    def _can_judge(self, commit: list[Record]) -> bool:
        """A seed still to come, or the id of a table command, may be withheld. Nothing rests on those."""
        for record in commit:
            if record.type == e.GameStarted.TYPE and self._table:
                promised = self._table.next_seed
                if promised and promised.seed is None:
                    return False
            if record.seal and not record.secret and record.type != e.SeedCommitted.TYPE:
                command = read(record, Commanded).command if record.type == Commanded.TYPE else None
                if command not in redeciding.PUBLIC_COMMANDS:
                    return False
        return True

    def _judge(self, commit: list[Record]) -> Table:
        if self._table:
            decision = redeciding.command(self._table, commit)
        else:
            decision = redeciding.creation(commit) if commit[0].seq == 1 else redeciding.opening(commit)
        comparing.compare(decision.events, commit, decision.state.at)
        self.verdict.judged_through = commit[-1].seq
        self._tally(decision)
        promised = decision.state.next_seed
        if promised and promised.seed == redeciding.UNKNOWN_SEED:
            return self._follow(commit)
        return decision.state

    def _follow(self, commit: list[Record]) -> Table:
        state = self._table
        for record in commit:
            if state and state.status == "playing" and record.type in _ONLY_AFTER_A_GAME:
                self._require_open(state.games_finished + 1, f"record {record.seq} leaves its game behind")
            try:
                event = codec.read(TABLES.vocabulary(state), record, record.secret)
            except (
                UnknownVersion
            ) as error:  # the table's versions are known, so it is the record that is wrong
                raise BadRecord(record.seq, f"{str(error).capitalize()}.") from None
            state = table.evolve(state, event)
        if state is None:
            raise ValueError("a commit has no records")
        return state

    def _tally(self, decision: Decision[Table]) -> None:
        verdict, game = self.verdict, decision.state.game
        if game is None or self._header.game not in (None, game.number):
            return
        for event in decision.events:
            verdict.time_outs += isinstance(event, e.TurnTimedOut)
            verdict.clocks_extended += isinstance(event, e.ClockExtended)
            if isinstance(event, e.GameEnded):
                verdict.games += 1
                fresh = [seat.player for seat in game.players.values() if seat.entropy_seq > game.seed_seq]
                verdict.games_without_fresh_entropy += not fresh
                for seat in game.players.values():
                    if seat.player not in self._freshness:
                        self._freshness[seat.player] = Freshness(seat.player, seat.name)
                        verdict.entropy.append(self._freshness[seat.player])
                    self._freshness[seat.player].games += 1
                    self._freshness[seat.player].fresh += seat.player in fresh
