"""Writes a table's finished games to the scratch database, from its verified commits."""

import sqlite3
from collections import Counter

from msgspec import json

from engine.game import DeckShuffled
from engine.messages import Commanded, Decision
from engine.table import Table
from engine.table import events as e
from engine.table.values import VOIDED, Result, in_isk, last_to_add_entropy
from services.features.integrity.moves import MoveCollector
from services.features.integrity.scratch import insert


class Rows:
    """Writes each game as it ends, if that is at or after `since`. So a running game leaves no row."""

    def __init__(self, scratch: sqlite3.Connection, since: int, wants_moves: bool) -> None:
        self._scratch, self._since = scratch, since
        self._collector = MoveCollector() if wants_moves else None
        self._time_outs: Counter[int] = Counter()
        self._movers: set[str] = set()
        self._decks: list[tuple[str, ...]] = []
        self._carried: dict[str, int] = {}
        self._in_escrow: list[int] = []
        """The row ids of the entrants whose stakes rolled over and are still in Escrow."""

    def note(self, decision: Decision[Table]) -> None:
        if self._collector:
            self._collector.note(decision)
        for event in decision.events:
            match event:
                case e.GameStarted():
                    self._time_outs.clear()
                    self._movers.clear()
                    self._decks.clear()
                    self._carried = {} if event.table.match else event.table.carried
                case DeckShuffled(secret=deck) if deck:
                    self._decks.append(deck.cards)
                case Commanded() if any(event.command == move.TYPE for move in decision.state.rules.moves):
                    self._movers.add(event.by)
                case e.TurnTimedOut(seat):
                    self._time_outs[seat] += 1
                case e.GameEnded(result) if result.ended_at >= self._since:
                    self._add_game(decision.state, converted := in_isk(result))
                    self._add_entrants(decision.state, converted)
                    self._add_moves(decision.state, result)
                case e.TableClosed():
                    self._refund(self._in_escrow)

    def _add_game(self, table: Table, result: Result) -> None:
        which: dict[str, str | int] = {"table_id": table.id, "number": result.number, "game": result.game}
        insert(
            self._scratch,
            "games",
            listed=table.settings.listed,
            started=result.started_at,
            ended=result.ended_at,
            reason=result.reason,
            escrow=result.escrow,
            players=len(result.players),
            winners=len(result.winners),
            rated=bool(result.ranks),
            people=sum(seat.bot is None for seat in table.dealt.players.values()),
            **which,
        )
        for deck in self._decks:
            insert(self._scratch, "shuffles", size=len(deck), cards=json.encode(deck), **which)

    def _add_entrants(self, table: Table, result: Result) -> None:
        game = table.dealt
        last = None if game.revealed else last_to_add_entropy(game.players.values(), game.seed_seq)
        rows = [
            insert(
                self._scratch,
                "entrants",
                table_id=table.id,
                number=result.number,
                seat=one.seat,
                player=one.player,
                name=one.name,
                is_bot=game.players[one.seat].bot is not None,
                is_winner=one.seat in result.winners,
                paid=one.paid,
                won=one.won,
                refunded=0,
                time_outs=self._time_outs[one.seat],
                revealed=one.seat in game.revealed,
                missed=one.seat in game.missed,
                entropy_last=game.players[one.seat] is last,
                side=next((min(team) for team in game.teams if one.seat in team), one.seat),
                moved=one.player in self._movers,
                staked=one.paid + self._carried.get(one.player, 0),
            )
            for one in result.players
        ]
        if result.reason == VOIDED:
            self._refund(rows)
        elif result.winners:
            self._in_escrow.clear()
        else:
            self._in_escrow += rows

    def _add_moves(self, table: Table, result: Result) -> None:
        for made in self._collector.moves if self._collector else ():
            sitter = table.dealt.players[made.seat]
            insert(
                self._scratch,
                "moves",
                table_id=table.id,
                number=result.number,
                game=result.game,
                player=sitter.player,
                name=sitter.name,
                **made._asdict() | {"arguments": json.encode(made.arguments).decode()},
            )

    def _refund(self, rows: list[int]) -> None:
        self._scratch.executemany("UPDATE entrants SET refunded = paid WHERE rowid = ?", zip(rows))
