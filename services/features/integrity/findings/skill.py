"""How much likelier one player is to win than their opponents, going by their results against others."""

import sqlite3

# A record is drawn toward even by adding drawn games to it: many where luck rules, and few where skill does.
_FEWEST_ADDED, _MOST_ADDED = 6.0, 40.0
_SHORTEST_RECORD = 8

_VARIANCE_OF_WIN_RATES = f"""
    SELECT game, avg(((wins - played / 2.0) * (wins - played / 2.0) - played / 4.0) / played / (played - 1))
    FROM (SELECT game, sum(wins) AS wins, sum(played) AS played FROM records GROUP BY player, game)
    WHERE played >= {_SHORTEST_RECORD} GROUP BY game
"""
_RECORD = """
    SELECT total(wins), total(played - wins) FROM records
    WHERE player = :player AND game = coalesce(:game, game)
        AND iif(:other = '', NOT is_newcomer, other != :other)
"""


class SkillAllowance:
    """Reads the `records` of trials.sql. How much skill matters in each game is estimated from them too."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        self._added = {
            game: max(_FEWEST_ADDED, 0.25 / max(variance, 0.25 / (_MOST_ADDED + 1)) - 1)
            for game, variance in scratch.execute(_VARIANCE_OF_WIN_RATES)
        }

    def odds(self, player: str, other: str, game: str) -> float:
        """The odds that `player` beats `other`, or newcomers if that is empty. It is never below even."""
        others = self._odds_elsewhere(other, player, game) if other else 1.0
        return max(1.0, self._odds_elsewhere(player, other, game) / others)

    def _odds_elsewhere(self, player: str, other: str, game: str) -> float:
        """By their record at this game, or if that is too short, at all games."""
        added = self._added.get(game, _MOST_ADDED)
        for at in game, None:
            which = {"player": player, "other": other, "game": at}
            wins, losses = self._scratch.execute(_RECORD, which).fetchone()
            if wins + losses >= _SHORTEST_RECORD:
                return float((wins + added / 2) / (losses + added / 2))
        return 1.0
