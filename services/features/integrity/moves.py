"""Picks the players' moves out of a table's verified commits."""

from typing import Any, NamedTuple

import msgspec

from engine.messages import Commanded, Decision, Event
from engine.table import Table
from engine.table import events as e

_NOT_ARGUMENTS = ("type", "id", "turn")


class MadeMove(NamedTuple):
    seq: int
    seat: int
    move: str
    arguments: dict[str, Any]
    at: int
    thought_ms: int | None
    """None for a move that is made out of turn, or takes no turn."""
    timed_out: bool


class MoveCollector:
    """Holds the moves of the latest game."""

    def __init__(self) -> None:
        self.moves: list[MadeMove] = []
        self._turns_began: dict[int, int] = {}
        self._before: Table | None = None

    def note(self, decision: Decision[Table]) -> None:
        events, table = decision.events, decision.state
        first_seq = table.seq - len(events) + 1
        if self._before and isinstance(events[0], Commanded):
            self._note_command(self._before, first_seq, events[0], events)
        for place, event in enumerate(events):
            match event:
                case e.GameStarted():
                    self.moves = []
                case e.TurnStarted(seat):
                    self._turns_began[seat] = table.at
                case e.TableResumed(paused_ms):
                    self._turns_began = {seat: at + paused_ms for seat, at in self._turns_began.items()}
                case e.TurnTimedOut(seat):
                    move, arguments = _default_move(table, events[place:])
                    thought_ms = table.at - self._turns_began[seat]
                    self.moves.append(
                        MadeMove(first_seq + place, seat, move, arguments, table.at, thought_ms, True)
                    )
        self._before = table

    def _note_command(self, before: Table, seq: int, sent: Commanded, events: list[Event]) -> None:
        sitter, is_a_move = before.seat_of(sent.by), any(sent.command == m.TYPE for m in before.rules.moves)
        if not (is_a_move and sitter and before.was_dealt_in(sitter)):
            return
        arguments = {name: value for name, value in (sent.secret or {}).items() if name not in _NOT_ARGUMENTS}
        takes_a_turn = sitter.seat in before.dealt.clocks and e.TurnTaken in map(type, events)
        thought_ms = sent.at - self._turns_began[sitter.seat] if takes_a_turn else None
        self.moves.append(MadeMove(seq, sitter.seat, sent.command, arguments, sent.at, thought_ms, False))


def _default_move(table: Table, after: list[Event]) -> tuple[str, dict[str, Any]]:
    """A time-out logs no command, so this gives the type and fields of the game's first event after it."""
    for event in after:
        if type(event) in table.rules.events:
            fields = msgspec.to_builtins(event)
            return event.TYPE, {name: value for name, value in fields.items() if name not in ("type", "seat")}
    return "", {}
