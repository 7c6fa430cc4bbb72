"""Flags results that are too one-sided for skill and luck: against one opponent, or against newcomers.

A player's trials are tested together, and also in selections, so that honest games can't hide dishonest
ones. No selection depends on who won, and each counts as a test.

At high stakes, how the games were lost is evidence too, so fewer games are enough.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from services.features.integrity.findings import chances, suspicion
from services.features.integrity.findings.finding import Finding, Kind, Screened
from services.features.integrity.findings.skill import SkillAllowance
from services.features.integrity.findings.suspicion import Selection, Sign, Suspicion

NEWCOMER_GAMES = 5
"""An account is a newcomer until it has won or lost this many games with other people."""
FEWEST_FEEDERS = 5
LEAST_SHARE = 0.85
"""This much of what changed hands must have gone one way. Over many games, mere skill would pass the test."""

FEWEST_GIFTS = 3
"""At high stakes, this many games between a pair can be enough, and so can this many feeders' walkovers."""

_SETTINGS = {
    "newcomer_games": NEWCOMER_GAMES,
    "few_games": 10,
    "fewest_opponents": 3,
    "small_share": 0.01,
    "high_share": 0.1,
    "high_multiple": 100,
    "walkovers_excused": 15,
}
# How often an honest loss at high stakes is taken to show each sign: for newcomers, and within a pair.
_HONEST_RATES: dict[Sign, tuple[float, float]] = {"walkover": (0.1, 0.1), "only_rival": (0.5, 0.25)}
# Two players who seem equal are taken to have a chance of winning that is usually between 35% and 65%.
_CONCENTRATION = 40

_TALLIES = """
    SELECT measure, player, other, game, listed, is_large, is_debut, is_high AND measure = 'isk',
        count(*), sum(is_win), total(even_chance), total(weight), total(weight * is_win),
        sum(is_win AND is_walkover), sum(is_win AND (is_walkover OR is_only_rival))
    FROM evidence GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 ORDER BY 1, 2, 3, 4, 5, 6, 7, 8
"""


class _Tally(NamedTuple):
    """The sum of some trials that are alike."""

    measure: str
    player: str
    other: str
    game: str
    listed: bool
    is_large: bool
    is_debut: bool
    is_high: bool
    trials: int
    wins: int
    wins_if_equal: float
    weight: float
    weight_won: float
    walkovers: int
    wins_with_either_sign: int

    def hits(self, sign: Sign | None) -> int:
        return {None: self.wins, "walkover": self.walkovers, "only_rival": self.wins_with_either_sign}[sign]


def screen(scratch: sqlite3.Connection, since: int) -> list[Screened]:
    settings = _SETTINGS | {"since": since}
    columns = ", ".join(f":{name} AS {name}" for name in settings)
    scratch.execute(f"CREATE TABLE settings AS SELECT {columns}", settings)
    scratch.executescript(files(__package__).joinpath("trials.sql").read_text("utf-8"))
    skill = SkillAllowance(scratch)
    tests: dict[Kind, int] = {"feeder_accounts": 0, "one_way_isk": 0, "pumped_rating": 0}
    suspects = defaultdict[Kind, list[list[Suspicion]]](list)
    for (measure, _, other), group in groupby(map(_Tally._make, scratch.execute(_TALLIES)), lambda t: t[:3]):
        kind: Kind = "pumped_rating" if measure == "rating" else "one_way_isk" if other else "feeder_accounts"
        selections = list(_selections(list(group)))
        tests[kind] += len(selections)
        tested = (_test(skill, kind, *selection) for selection in selections)
        if suspicions := [one for one in tested if one and one.p_value <= chances.LOOSEST_THRESHOLD]:
            suspects[kind].append(sorted(suspicions, key=lambda one: one.p_value))
    return [_judge(scratch, kind, count, suspects[kind]) for kind, count in tests.items()]


def _selections(tallies: list[_Tally]) -> Iterator[tuple[Selection, list[_Tally], list[_Tally]]]:
    """Yields each distinct selection that is worth testing, its tallies, and those for `LEAST_SHARE`."""
    seen = []
    for setting in None, *dict.fromkeys((one.game, one.listed) for one in tallies):
        alike = [one for one in tallies if setting in (None, (one.game, one.listed))]
        debuts, large = [one for one in alike if one.is_debut], [one for one in alike if one.is_large]
        high = [one for one in alike if one.is_high]
        for selection, chosen, whole in (
            (Selection(setting), alike, alike),
            (Selection(setting, only_debuts=True), debuts, debuts),
            # Someone who bets boldly loses all the large games, honestly. So the share is of all sizes.
            (Selection(setting, only_large=True), large, alike),
            *((Selection(setting, sign=sign), high, high) for sign in _HONEST_RATES),
        ):
            if chosen and (selection.sign, chosen) not in seen and _could_be_flagged(chosen, selection.sign):
                seen.append((selection.sign, chosen))
                yield selection, chosen, whole


def _honest_rate(sign: Sign | None, other: str) -> float:
    return _HONEST_RATES[sign][bool(other)] if sign else 1.0


def _could_be_flagged(tallies: Sequence[_Tally], sign: Sign | None) -> bool:
    trials = sum(one.trials for one in tallies)
    chance = sum(one.wins_if_equal for one in tallies) / trials * _honest_rate(sign, tallies[0].other)
    return chances.at_least(trials, trials, chance, _CONCENTRATION) <= chances.LOOSEST_THRESHOLD


def _test(
    skill: SkillAllowance, kind: Kind, selection: Selection, chosen: list[_Tally], whole: list[_Tally]
) -> Suspicion | None:
    if sum(one.weight_won for one in whole) < LEAST_SHARE * sum(one.weight for one in whole):
        return None
    trials, expected = sum(one.trials for one in chosen), 0.0
    wins = sum(one.hits(selection.sign) for one in chosen)
    for one in chosen:
        favoured = skill.odds(one.player, one.other, one.game) * one.wins_if_equal
        expected += one.trials * favoured / (favoured + one.trials - one.wins_if_equal)
    expected *= _honest_rate(selection.sign, chosen[0].other)
    p_value = chances.at_least(wins, trials, expected / trials, _CONCENTRATION)
    return Suspicion(kind, *chosen[0][:3], selection, trials, wins, expected, p_value)


def _judge(scratch: sqlite3.Connection, kind: Kind, tests: int, suspects: list[list[Suspicion]]) -> Screened:
    """Makes at most one finding of each suspect's suspicions, which come strongest first."""
    screened = Screened(kind, tests, chances.threshold(tests), [])
    for suspicions in suspects:
        for one in (one for one in suspicions if one.p_value <= screened.threshold):
            finding = suspicion.finding(scratch, one)
            if _is_large_enough(scratch, one, finding):
                screened.findings.append(finding)
                break
    return screened


def _is_large_enough(scratch: sqlite3.Connection, found: Suspicion, finding: Finding) -> bool:
    """Feeders must be several. A pair that is flagged on a few games must have passed most of a fortune."""
    sign = found.selection.sign
    if not found.other:
        return len(finding.others) >= (FEWEST_GIFTS if sign == "walkover" else FEWEST_FEEDERS)
    [fortune] = scratch.execute(
        "SELECT total(fortune) FROM fortunes WHERE player = ?", [found.other]
    ).fetchone()
    return not sign or (found.wins >= FEWEST_GIFTS and (finding.isk or 0) > fortune / 2)
