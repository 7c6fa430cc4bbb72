"""Who is ahead in the whole tournament, and why."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Literal, NamedTuple

from engine.tournament.state import DRAW, Contender, Tournament

Criterion = Literal[
    "disqualification", "play", "points", "withdrawal", "tie_break", "round", "forfeit",
    "place_at_table", "net", "seed", "shared",
]  # fmt: skip
_Criteria = dict[Criterion, Callable[[Contender], int | tuple[int, ...]]]
"""The measures that rank sides, most important first. For each, more is better."""


class RankedSide(NamedTuple):
    side: Contender
    ahead_by: Criterion | None
    """The first criterion on which this side beats the next. None for the last side."""
    buchholz: int


def ranked(state: Tournament) -> list[RankedSide]:
    """The sides, best first. Before the start, that is the order in which they joined."""
    tie_breaks = {one.player: buchholz(state, one) for one in state.sides}
    criteria = _criteria(state, tie_breaks)
    merits = {one.player: [measure(one) for measure in criteria.values()] for one in state.sides}
    sides = sorted(state.sides, key=lambda one: merits[one.player], reverse=True)

    def ahead_by(one: Contender, following: Contender | None) -> Criterion | None:
        if following is None:
            return None
        compared = zip(criteria, merits[one.player], merits[following.player], strict=True)
        first = next((name for name, own, other in compared if own != other), None)
        return "shared" if first in ("net", "seed") and _is_unbeaten_at_the_end(state, following) else first

    return [
        RankedSide(one, ahead_by(one, following), tie_breaks[one.player])
        for one, following in zip_longest(sides, sides[1:])
    ]


def may_have_joint_winners(state: Tournament) -> bool:
    """True for a finished knockout, which may end with several unbeaten sides too few to fill a table."""
    return state.status == "finished" and state.terms.format == "knockout" and state.ruleset.records_outcomes


def _is_unbeaten_at_the_end(state: Tournament, side: Contender) -> bool:
    return may_have_joint_winners(state) and not side.eliminated and side.survived == len(state.rounds)


def in_order(state: Tournament) -> list[Contender]:
    """The entrants, best first, with each team's members together."""
    return [state.entrants[player] for one in ranked(state) for player in one.side.members]


def is_disqualified(state: Tournament, side: Contender) -> bool:
    return any(state.entrants[player].disqualified for player in side.members)


def never_played(state: Tournament, side: Contender) -> bool:
    """Whether the side has played no match, and can play none now."""
    is_done = side.out_in is not None or state.status == "finished"
    return state.ruleset.pays_only_for_play and is_done and not side.played


def buchholz(state: Tournament, side: Contender) -> int:
    """The Buchholz tie-break: the sum of the side's opponents' points.

    Unplayed rounds count as in article 16 of FIDE's tie-break rules. For each round that it didn't play, a
    side gets a dummy opponent with the side's own points. Those are capped at the points of the opponent that
    it should have met or, if it had none, at a draw in every round.
    """
    if not (state.ruleset.counts_unplayed_rounds and state.terms.format == "swiss"):
        return sum(state.entrants[one].points for one in side.opponents if state.entrants[one].leads_a_side)
    rounds = len(state.rounds)

    def adjusted(player: str) -> int:
        """An opponent's points, with a draw for each round after they left."""
        one = state.entrants[player]
        return one.points + DRAW * (rounds - (one.out_in or rounds))

    unpaired = side.byes + rounds - (side.out_in or rounds)
    return (
        sum(map(adjusted, side.faced))
        + sum(min(side.points, adjusted(one)) for one in side.missed)
        + unpaired * (state.shape.most - 1) * min(side.points, DRAW * rounds)
    )


def _criteria(state: Tournament, tie_breaks: dict[str, int]) -> _Criteria:
    by_format = _swiss(state, tie_breaks) if state.terms.format == "swiss" else _knockout(state)
    return {
        "disqualification": lambda one: not is_disqualified(state, one),
        "play": lambda one: not never_played(state, one),
        **by_format,
        "net": lambda one: one.net,
        "seed": lambda one: -one.seed,
    }


def _swiss(state: Tournament, tie_breaks: dict[str, int]) -> _Criteria:
    return {
        "points": lambda one: one.points,
        "withdrawal": lambda one: state.ruleset.keeps_earned_places or not one.withdrawn,
        "tie_break": lambda one: tie_breaks[one.player],
    }


def _knockout(state: Tournament) -> _Criteria:
    if not state.ruleset.keeps_earned_places:
        return {
            "round": lambda one: (one.out_in is None, one.out_in or 0, not one.eliminated),
            "forfeit": lambda one: not one.forfeited,
        }
    is_settled = sum(not one.eliminated for one in state.sides) < state.shape.fewest

    def gave_up(one: Contender) -> bool:
        """True if the side forfeited its last match, or withdrew unbeaten with a round still to play."""
        return one.forfeited if one.eliminated else one.withdrawn and not is_settled

    return {
        "round": lambda one: (one.survived, not (one.eliminated or gave_up(one))),
        "forfeit": lambda one: not gave_up(one),
        "place_at_table": lambda one: -one.place_at_table if one.eliminated and not one.forfeited else 0,
    }
