"""Which commits in other streams a commit depends on.

A commit `offers` facts, such as "transfer 5f2c was sent", and `needs` facts that other streams offer.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from engine.journal.events import EntryAdded
from engine.journal.state import Journal
from engine.messages import Commanded, Event
from engine.operator_log import OperatorLog
from engine.table import Table
from engine.table.commands import CallOff
from engine.table.events import MatchReported, TableCreated
from engine.table.values import OutgoingTransfer
from engine.tournament import Tournament
from engine.tournament import events as t
from engine.tournament.commands import RecordResult
from engine.wallet import Wallet
from engine.wallet.events import BanEnforced, ErasureFinished, IskReceived
from engine.wallet.state import Outbound
from services.platform.commit.wallets import peer_of

State = Table | Tournament | Wallet | Journal | OperatorLog

_FIRST_RECORD = 1


class Need(NamedTuple):
    stream: str
    fact: str | int
    """A fact that the stream must offer, or the number of a record that it must reach."""


def offers(before: State | None, events: Sequence[Event], after: State) -> Iterator[str]:
    for transfer in _transfers(after).keys() - _transfers(before).keys():
        yield f"sent {transfer}"
    for event in events:
        match event:
            case IskReceived(transfer):
                yield f"answered {transfer}"
            case Commanded(funds=funds) if funds:
                yield f"answered {funds.transfer}"
            case Commanded(command=CallOff.TYPE):
                yield "called off"
            case t.RoundPaired(pairings=pairings):
                yield from (f"paired {pairing.table}" for pairing in pairings)
            case t.MatchDecided(table):
                yield f"counted {table}"
            case t.TournamentCancelled():
                yield "cancelled"


def needs(before: State | None, events: Sequence[Event], after: State) -> Iterator[Need]:
    earlier, later = _transfers(before), _transfers(after)
    for transfer in earlier.keys() - later.keys():
        yield Need(_destination(earlier[transfer]), f"answered {transfer}")
    for transfer in later.keys() - earlier.keys():
        yield Need(_destination(later[transfer]), _FIRST_RECORD)
    for event in events:
        match event:
            case IskReceived(transfer):
                yield Need(peer_of(event), f"sent {transfer}")
            case Commanded(by=by, funds=funds) if funds:
                yield Need(f"wallet:{funds.bot.player if funds.bot else by}", f"sent {funds.transfer}")
            case EntryAdded(entry=entry):
                yield Need(entry.stream, entry.seq)
            case BanEnforced(through) | ErasureFinished(through):
                yield from (Need(stream, seq) for stream, seq in through.items())
            case TableCreated(by=by, match=None) | t.TournamentCreated(by=by):
                yield Need(f"wallet:{by}", _FIRST_RECORD)
        if isinstance(after, Table) and after.match:
            facts = _of_its_tournament(event, after.id)
            yield from (Need(f"tournament:{after.match.tournament}", fact) for fact in facts)
        elif isinstance(after, Tournament):
            yield from _of_its_tables(event, after)


def _transfers(state: State | None) -> Mapping[str, Outbound | OutgoingTransfer]:
    """The transfers that a stream has begun and not concluded."""
    return state.outbox if isinstance(state, Table | Tournament | Wallet) else {}


def _destination(sent: Outbound | OutgoingTransfer) -> str:
    return peer_of(sent) if isinstance(sent, Outbound) else f"wallet:{sent.player}"


def _of_its_tournament(event: Event, table: str) -> list[str]:
    match event:
        case TableCreated():
            return [f"paired {table}"]
        case MatchReported():  # a cancelled tournament records no results, so either fact will do
            return [f"counted {table}", "cancelled"]
        case Commanded(command=CallOff.TYPE):
            return ["cancelled"]
    return []


def _of_its_tables(event: Event, tournament: Tournament) -> Iterator[Need]:
    match event:
        case Commanded(command=RecordResult.TYPE, args=result):
            yield Need(f"table:{result['table']}", result["seq"])
        case t.TablesOpened() | t.TablesCalledOff():
            for table in tournament.rounds[-1].pairings:
                yield Need(f"table:{table}", _FIRST_RECORD)
                if isinstance(event, t.TablesCalledOff):
                    yield Need(f"table:{table}", "called off")
