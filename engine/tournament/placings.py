"""What each player takes from a match."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from engine.table.seats.matches import Merit, merit
from engine.table.values import MatchScore
from engine.tournament.events import MatchDecided, Outcome, Pairing, Placing, Separator
from engine.tournament.state import DRAW, WIN, Tournament


class _Side(NamedTuple):
    scores: Sequence[MatchScore]
    merit: Merit

    @property
    def has_moved(self) -> bool:
        return all(one.moved for one in self.scores)


def decided(state: Tournament, pairing: Pairing, scores: Sequence[MatchScore]) -> MatchDecided:
    """Ranks a match's sides by their scores. Tied sides share the points, and the better seed is first."""
    ranked = _ranked(state, scores)
    staying = _how_many_stay(state, ranked, pairing.eliminates)
    was_played_out = all(side.merit.stayed for side in ranked) and any(s.moved or s.wins for s in scores)
    placings: list[Placing] = []
    for order, side in enumerate(ranked):
        place, is_forfeit = 1 + sum(other.merit > side.merit for other in ranked), not side.merit.stayed
        is_shared = sum(other.merit == side.merit for other in ranked) > 1
        points = 0 if is_forfeit or place > 1 else DRAW if is_shared else WIN
        is_out = pairing.eliminates > 0 and (order >= staying or is_forfeit)
        placing = Placing("", points, side.merit.net, is_out, is_forfeit)
        if state.ruleset.records_outcomes:
            outcome = _outcome(state, side, ranked, placing, pairing.eliminates)
            placing = replace(placing, place=place, outcome=outcome, played=side.has_moved or was_played_out)
        placings += [replace(placing, player=one.player) for one in side.scores]
    committers = tuple(score.player for score in scores if score.commits)
    is_explained = state.ruleset.records_outcomes and pairing.eliminates > 0
    separator = _separator(ranked[staying - 1].merit, ranked[staying].merit) if is_explained else None
    return MatchDecided(pairing.table, tuple(placings), committers, separator)


def _how_many_stay(state: Tournament, ranked: list[_Side], eliminates: int) -> int:
    """How many sides stay in. If a forfeit ended the match while others were tied, all of those do."""
    staying = len(ranked) - eliminates
    last_to_stay = ranked[staying - 1].merit
    if state.ruleset.records_outcomes and last_to_stay.stayed and not ranked[-1].merit.stayed:
        return sum(side.merit >= last_to_stay for side in ranked)
    return staying


def _ranked(state: Tournament, scores: Sequence[MatchScore]) -> list[_Side]:
    """The match's sides, best first.

    A disqualified player forfeits. So does one who has withdrawn, unless the rules have
    `keeps_earned_places`.
    """
    counted = {}
    for score in scores:
        one = state.entrants[score.player]
        loses_it = one.disqualified or (one.withdrawn and not state.ruleset.keeps_earned_places)
        counted[score.player] = replace(score, forfeited=True) if loses_it else score
    by_seed = sorted((state.entrants[player] for player in counted), key=lambda one: one.seed)
    teams = ([counted[player] for player in one.members] for one in by_seed if one.leads_a_side)
    return sorted((_Side(team, merit(team)) for team in teams), key=lambda side: side.merit, reverse=True)


def _outcome(state: Tournament, side: _Side, ranked: list[_Side], own: Placing, eliminates: int) -> Outcome:
    rivals = [other for other in ranked if other is not side]
    if own.forfeited:
        return "absent" if any(is_absence(state, score) for score in side.scores) else "forfeited"
    if not any(other.merit.stayed or other.has_moved for other in rivals):
        return "walkover"
    if not eliminates:
        return "won" if own.points == WIN else "drawn" if own.points else "lost"
    across_the_cut = ranked[-eliminates - 1] if own.eliminated else ranked[-eliminates]
    return "drawn" if across_the_cut.merit == side.merit else "lost" if own.eliminated else "won"


def is_absence(state: Tournament, score: MatchScore) -> bool:
    """Whether the player forfeited without a move, and hadn't withdrawn or been disqualified."""
    one = state.entrants[score.player]
    return score.forfeited and not (score.moved or one.chose_to_go or one.disqualified)


def _separator(last_through: Merit, first_out: Merit) -> Separator | None:
    """What broke the tie between the last side through and the first one out, or None if there was no tie."""
    if not first_out.stayed or last_through.before_deciders != first_out.before_deciders:
        return None
    return "seed" if last_through == first_out else "deciding_game"
