"""Who is ahead, in a match and in the whole tournament, and what each place is paid."""

from collections.abc import Sequence

from msgspec.structs import replace

from engine.table.values import MatchScore
from engine.tournament.events import Placing
from engine.tournament.state import DRAW, WIN, Contender, Tournament

_USUAL_PRIZES = {2: (100,), 4: (70, 30), 8: (50, 30, 20), 32: (40, 25, 15, 10, 5, 5)}
"""Percentages, by the fewest entrants for whom they apply."""


def placings(tournament: Tournament, scores: Sequence[MatchScore], eliminates: int) -> tuple[Placing, ...]:
    """A match's players, best first. Among equals the better seed comes first, and they share the points."""

    def merit(score: MatchScore) -> tuple[bool, int, int]:
        return not score.forfeited, score.net, score.wins

    counted = (
        replace(score, forfeited=True) if tournament.entrants[score.player].withdrawn else score
        for score in scores
    )
    by_seed = sorted(counted, key=lambda score: tournament.entrants[score.player].seed)
    ranked = sorted(by_seed, key=merit, reverse=True)
    best = [score for score in ranked if merit(score) == merit(ranked[0]) and not score.forfeited]
    points = WIN if len(best) == 1 else DRAW
    out = [*ranked[-eliminates:], *(score for score in ranked if score.forfeited)] if eliminates else []
    return tuple(
        Placing(score.player, points * (score in best), score.net, score in out, score.forfeited)
        for score in ranked
    )


def opponents_points(tournament: Tournament, one: Contender) -> int:
    """Buchholz's tie-break."""
    return sum(tournament.entrants[opponent].points for opponent in one.opponents)


def in_order(tournament: Tournament) -> list[Contender]:
    """The entrants, best first. Before the start, that is the order in which they joined."""

    def swiss(one: Contender) -> tuple[int, ...]:
        return one.points, not one.withdrawn, opponents_points(tournament, one), one.net, -one.seed

    def knockout(one: Contender) -> tuple[int, ...]:
        return one.out_in is None, one.out_in or 0, not one.eliminated, not one.forfeited, one.net, -one.seed

    key = swiss if tournament.terms.format == "swiss" else knockout
    return sorted(tournament.entrants.values(), key=key, reverse=True)


def prizes(tournament: Tournament) -> list[int]:
    """ISK by place. Shares for places that nobody holds go to the rest, and odd ISK to the winner."""
    count = len(tournament.entrants)
    usual = _USUAL_PRIZES[max(fewest for fewest in _USUAL_PRIZES if fewest <= max(count, 2))]
    shares, pool = (tournament.terms.prizes or usual)[: max(count, 1)], count * tournament.terms.entry_fee
    rest = [pool * share // sum(shares) for share in shares[1:]]
    return [pool - sum(rest), *rest]
