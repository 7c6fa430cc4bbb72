"""Makes the journal's entry for a record that is an outcome, from the states around the record's commit."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import astuple, replace

from engine.journal import entries as j
from engine.messages import Event
from engine.operator_log import GamesAnnulled, ServiceRestored
from engine.table import Table
from engine.table.events import GameSettled
from engine.table.flow.results import absentees
from engine.table.values import LEFT_RANK, Result
from engine.tournament import Tournament
from engine.tournament.events import TournamentCancelled, TournamentFinished
from engine.wallet import Wallet
from engine.wallet.events import IskAdjusted


class Cause(NamedTuple):
    """The first fields of an entry. Its `position` stays 0 until it enters the journal."""

    position: int
    hash: str
    seq: int
    at: int


def _game(cause: Cause, _: Event, table: Table, __: Table) -> j.Entry:
    if (result := table.last_result) is None:
        raise ValueError("a game was settled that never ended")
    players = tuple(j.NamelessEntrant(one.seat, one.player, one.paid, one.won) for one in result.players)
    absent = result.absent if result.places else _absentees(table, result) or UNSET
    nameless = replace(j.GameResult(*astuple(result)), players=players, absent=absent)
    ended = cause._replace(at=result.ended_at)
    return j.GameEntry(*ended, table.id, result.number, table.settings.listed, nameless)


def _absentees(table: Table, result: Result) -> tuple[int, ...]:
    """Who never moved in a game, for a result that doesn't say so itself."""
    ranks, game = result.ranks or {}, table.dealt
    left = [one.seat for one in result.players if ranks.get(one.player) == LEFT_RANK]
    timed_out = [seat for seat, sitter in table.seats.items() if sitter.timeouts]
    return absentees(game.players, game.moved, left + timed_out)


def _tournament(cause: Cause, event: Event, _: Tournament, after: Tournament) -> j.Entry:
    ranked = event.standings if isinstance(event, TournamentFinished) else ()
    standings = tuple(j.Finisher(player, after.entrants[player].prize) for player in ranked)
    listed = after.terms.listed and not after.is_unlisted
    return j.TournamentEntry(
        *cause, after.id, after.rules.id, listed, after.cancellation or "finished", standings
    )


def _adjustment(cause: Cause, event: IskAdjusted, _: Wallet, after: Wallet) -> j.Entry:
    return j.AdjustmentEntry(*cause, after.id, event.amount, event.reason)


def _annulment(cause: Cause, event: GamesAnnulled, *_: object) -> j.Entry:
    return j.AnnulmentEntry(*cause, event.reason, event.table, event.game, event.player)


def _restore(cause: Cause, event: ServiceRestored, *_: object) -> j.Entry:
    return j.RestoreEntry(*cause, event.backup_at, event.kept)


ENTRY_MAKERS: Mapping[type[Event], Callable[[Cause, Any, Any, Any], j.Entry]] = {
    GameSettled: _game,
    TournamentFinished: _tournament,
    TournamentCancelled: _tournament,
    IskAdjusted: _adjustment,
    GamesAnnulled: _annulment,
    ServiceRestored: _restore,
}
"""For each event that is an outcome: a function of its record, the event, and the states before and after."""
