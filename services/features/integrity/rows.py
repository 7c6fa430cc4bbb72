"""A table's finished games as rows of `games.csv` and `entrants.csv`, from its verified commits."""

from collections import Counter
from dataclasses import dataclass

from engine.messages import Decision
from engine.table import Table
from engine.table import events as e
from engine.table.values import VOIDED, Result, in_isk, last_to_add_entropy
from services.platform.formats import moments


@dataclass
class GameRow:
    table: str
    number: int
    game: str
    listed: bool
    started: str
    ended: str
    reason: str
    escrow: int
    players: int
    winners: int


@dataclass
class EntrantRow:
    table: str
    number: int
    seat: int
    player: str
    name: str
    is_bot: bool
    is_winner: bool
    paid: int
    won: int
    refunded: int
    net: int
    time_outs: int
    revealed: bool
    missed: bool
    entropy_last: bool


class Rows:
    """Collects the games that ended at or after `since`."""

    def __init__(self, since: int) -> None:
        self.games: list[GameRow] = []
        self.entrants: list[EntrantRow] = []
        self._since = since
        self._time_outs: Counter[int] = Counter()
        self._in_escrow: list[EntrantRow] = []
        """The entrants whose stakes rolled over and are still in Escrow."""

    def note(self, decision: Decision[Table]) -> None:
        for event in decision.events:
            match event:
                case e.GameStarted():
                    self._time_outs.clear()
                case e.TurnTimedOut(seat):
                    self._time_outs[seat] += 1
                case e.GameEnded(result) if result.ended_at >= self._since:
                    self._add(decision.state, result)
                case e.TableClosed():
                    _refund(self._in_escrow)

    def _add(self, table: Table, result: Result) -> None:
        game, result = table.dealt, in_isk(result)
        last = None if game.revealed else last_to_add_entropy(game.players.values(), game.seed_seq)
        self.games.append(
            GameRow(
                table=table.id,
                number=result.number,
                game=result.game,
                listed=table.settings.listed,
                started=moments.iso(result.started_at),
                ended=moments.iso(result.ended_at),
                reason=result.reason,
                escrow=result.escrow,
                players=len(result.players),
                winners=len(result.winners),
            )
        )
        rows = [
            EntrantRow(
                table=table.id,
                number=result.number,
                seat=one.seat,
                player=one.player,
                name=one.name,
                is_bot=game.players[one.seat].bot is not None,
                is_winner=one.seat in result.winners,
                paid=one.paid,
                won=one.won,
                refunded=0,
                net=one.won - one.paid,
                time_outs=self._time_outs[one.seat],
                revealed=one.seat in game.revealed,
                missed=one.seat in game.missed,
                entropy_last=game.players[one.seat] is last,
            )
            for one in result.players
        ]
        self.entrants += rows
        if result.reason == VOIDED:
            _refund(rows)
        elif result.winners:
            self._in_escrow.clear()
        else:
            self._in_escrow += rows


def _refund(rows: list[EntrantRow]) -> None:
    for row in rows:
        row.refunded, row.net = row.paid, 0
