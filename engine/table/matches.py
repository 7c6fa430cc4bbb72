"""A tournament's table: its seats are reserved, nobody is its host, and it plays only for a score."""

from typing import Any

from msgspec.structs import replace

from engine.messages import Command, Refusal
from engine.table import commands as c
from engine.table import events as e
from engine.table import retired
from engine.table.state import Table
from engine.table.values import VOIDED, Match, Result

_OPEN_TO_PLAYERS = (c.CommitEntropy, c.RevealEntropy, c.Leave, retired.SetEntropy)


def require_allowed(table: Table, command: Command) -> None:
    """Of a command that is no move."""
    if table.match and not isinstance(command, _OPEN_TO_PLAYERS):
        raise Refusal("tournament_table", "A tournament's table has fixed seats, stacks and rules.")


def forfeits(table: Table, seat: int, reason: e.Departure) -> bool:
    """Whether going now loses the match. A player may leave once no more is to be played."""
    if table.match is None or table.match.scores[seat].forfeited or reason == "closed":
        return False
    rivals = [one for place, one in enumerate(table.match.scores) if place != seat and not one.forfeited]
    is_over = not rivals or (table.status == "settling" and table.is_in_last_game)
    return reason != "left" or not is_over


def is_absent(table: Table, seat: int) -> bool:
    """Whether the player has yet to move, so that one time-out costs them the match."""
    return table.match is not None and not table.match.scores[seat].moved


def have_all_arrived(table: Table) -> bool:
    """Whether the first deal needn't wait, since every seat has committed to its entropy."""
    return table.match is not None and table.game is None and all(s.commitment for s in table.seats.values())


def with_score(table: Table, seat: int, **changes: Any) -> Table:
    if (match := table.match) is None:
        raise ValueError("only a tournament's table keeps a score")
    scores = (*match.scores[:seat], replace(match.scores[seat], **changes), *match.scores[seat + 1 :])
    return replace(table, match=replace(match, scores=scores))


def after_game(match: Match, result: Result) -> Match:
    scores = list(match.scores)
    for one in () if result.reason == VOIDED else result.players:
        was = scores[one.seat]
        scores[one.seat] = replace(
            was, net=was.net + one.won - one.paid, wins=was.wins + (one.seat in result.winners)
        )
    return replace(match, scores=tuple(scores))
