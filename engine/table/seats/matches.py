"""The rules of a tournament's table, which has reserved seats and no host, and plays only for a score."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from engine.ending import Teams
from engine.messages import Command, Refusal
from engine.table import commands as c
from engine.table import events as e
from engine.table import retired
from engine.table.state import Table
from engine.table.values import VOIDED, Match, MatchScore, Result

_OPEN_TO_PLAYERS = (c.CommitEntropy, c.RevealEntropy, c.Leave, retired.SetEntropy)


class Merit(NamedTuple):
    """How a player or a team has done in a match. Merits compare field by field, and greater is better."""

    stayed: bool
    outplaced: int
    net: int
    wins: int
    deciders: tuple[int, ...]

    @property
    def before_deciders(self) -> "Merit":
        return self._replace(deciders=())


def merit(team: Sequence[MatchScore]) -> Merit:
    return Merit(
        stayed=not any(one.forfeited for one in team),
        outplaced=team[0].outplaced,
        net=sum(one.net for one in team),
        wins=max(one.wins for one in team),
        deciders=tuple(-place for place in team[0].deciders),
    )


def require_allowed(table: Table, command: Command) -> None:
    """Refuses a table command, other than leaving or entropy, at a tournament's table."""
    if table.match and not isinstance(command, _OPEN_TO_PLAYERS):
        raise Refusal("tournament_table", "A tournament's table has fixed seats, stacks and rules.")


def forfeits(table: Table, seat: int, reason: e.Departure) -> bool:
    """True if departing now forfeits the match. Leaving by choice doesn't once the match is decided."""
    if table.match is None or table.match.scores[seat].forfeited or reason == "closed":
        return False
    must_move = table.ruleset.awaits_first_moves and is_absent(table, seat)
    is_won = not (_is_contested(table.match) or must_move)
    is_over = is_won or (table.status == "settling" and table.is_in_last_game)
    return reason != "left" or not is_over


def is_absent(table: Table, seat: int) -> bool:
    """Whether the player has yet to move, so that one time-out costs them the match."""
    return table.match is not None and not table.match.scores[seat].moved


def awaits_a_first_move(table: Table) -> bool:
    """True if a player has neither moved nor forfeited. Even a walkover must be claimed with a move."""
    if not (table.match and table.ruleset.awaits_first_moves):
        return False
    return any(not (one.moved or one.forfeited) for one in table.match.scores)


def needs_every_seat(table: Table) -> bool:
    """True if a leaver's seat must be held, so that a game can be dealt for someone's first move."""
    has_teams = table.match is not None and bool(table.match.teams)
    return awaits_a_first_move(table) and (has_teams or len(table.seats) <= table.rules.seats[0])


def winners_by_forfeit(table: Table) -> list[int] | None:
    """The seats that win by forfeit. Empty if every side has forfeited, and None if the match goes on."""
    match = table.match
    if not (match and table.ruleset.awaits_first_moves) or _is_contested(match) or awaits_a_first_move(table):
        return None
    return [seat for side in _sides_left(match) for seat in side]


def have_all_arrived(table: Table) -> bool:
    """Whether the first deal needn't wait, since every seat has committed to its entropy."""
    if table.match is None or table.game is not None:
        return False
    return all(seat.commitment or table.has_left(seat.seat) for seat in table.seats.values())


def has_a_broken_team(match: Match) -> bool:
    return bool(match.teams) and any(one.forfeited for one in match.scores)


def reason_to_extend(table: Table) -> e.Extension | None:
    """Why the match needs another game, now that one has ended."""
    match = table.match
    if not (match and match.spare_games and table.is_in_last_game) or table.closing:
        return None
    can_go_on = _is_contested(match) and not has_a_broken_team(match)
    if match.counted < (table.settings.games or 0) and (can_go_on or awaits_a_first_move(table)):
        return "voided"
    if not can_go_on:
        return None
    worst_first, cut = sorted(_merits(match)), match.eliminates
    return "draw" if cut and worst_first[cut].stayed and worst_first[cut - 1] == worst_first[cut] else None


def with_score(table: Table, seat: int, **changes: Any) -> Table:
    if (match := table.match) is None:
        raise ValueError("only a tournament's table keeps a score")
    scores = (*match.scores[:seat], replace(match.scores[seat], **changes), *match.scores[seat + 1 :])
    return replace(table, match=replace(match, scores=scores))


def after_game(table: Table, ended: e.GameEnded) -> Table:
    """Adds the result to the match's scores."""
    result = ended.result
    if table.match is None or result.reason == VOIDED:
        return table
    if not result.places:
        return _after_unplaced_game(table, table.match, result)
    match = replace(table.match, counted=table.match.counted + 1)
    table, places = replace(table, match=match), result.places
    if match.counted > (table.settings.games or 0):
        for seat, place in places.items():
            table = with_score(table, int(seat), deciders=(*match.scores[int(seat)].deciders, place))
        return table
    for one in result.players:
        was, place = match.scores[one.seat], places[str(one.seat)]
        table = with_score(
            table,
            one.seat,
            # A stake counts as lost only when someone wins it, which may be in a later game.
            net=was.net + (one.won - table.paid_in.get(one.player, 0) if result.winners else 0),
            wins=was.wins + (one.seat in result.winners),
            outplaced=was.outplaced + sum(ended.own_places and other > place for other in places.values()),
        )
    return table


def _after_unplaced_game(table: Table, match: Match, result: Result) -> Table:
    for one in result.players:
        was = match.scores[one.seat]
        net, wins = was.net + one.won - one.paid, was.wins + (one.seat in result.winners)
        table = with_score(table, one.seat, net=net, wins=wins)
    return table


def _is_contested(match: Match) -> bool:
    """Whether at least two players, or teams, haven't forfeited."""
    return len(_sides_left(match)) > 1


def _sides_left(match: Match) -> list[tuple[int, ...]]:
    return [side for side in _sides(match) if not any(match.scores[seat].forfeited for seat in side)]


def _merits(match: Match) -> list[Merit]:
    return [merit([match.scores[seat] for seat in side]) for side in _sides(match)]


def _sides(match: Match) -> Teams:
    return match.teams or tuple((seat,) for seat in range(len(match.scores)))
