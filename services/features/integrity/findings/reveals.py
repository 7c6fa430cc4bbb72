"""Flags players who withhold their reveals more often than a bad connection explains."""

import sqlite3

from services.features.integrity.findings import chances
from services.features.integrity.findings.finding import (
    MOST_CHARTED,
    MOST_EXAMPLES,
    Finding,
    GameId,
    Screened,
    Trial,
)

# Honest players are taken to miss 8% of their reveals on average, and one in thirty of them over 20%.
_USUAL_RATE, _CONCENTRATION = 0.08, 25
_FEWEST_REVEALS = 6

_COUNTS = f"""
    SELECT player, accounts.name, count(*), sum(missed), total(missed * (won + refunded - paid))
    FROM entrants JOIN accounts USING (player) WHERE revealed OR missed
    GROUP BY player HAVING count(*) >= {_FEWEST_REVEALS} ORDER BY player
"""
_LOCKED_DEALS = """
    SELECT table_id, number, missed FROM entrants JOIN games USING (table_id, number)
    WHERE player = ? AND (missed OR revealed AND ?) ORDER BY ended DESC, games.rowid DESC LIMIT ?
"""


def screen(scratch: sqlite3.Connection) -> Screened:
    [tests] = scratch.execute(f"SELECT count(*) FROM ({_COUNTS})").fetchone()
    screened = Screened("withheld_reveals", tests, chances.threshold(tests), [])
    for player, name, due, missed, isk in scratch.execute(_COUNTS):
        if missed <= due / 3 + 2:  # a very bad connection, over many games, would pass the test
            continue
        if (p_value := chances.at_least(missed, due, _USUAL_RATE, _CONCENTRATION)) > screened.threshold:
            continue
        examples = scratch.execute(_LOCKED_DEALS, [player, False, MOST_EXAMPLES]).fetchall()
        latest = scratch.execute(_LOCKED_DEALS, [player, True, MOST_CHARTED]).fetchall()
        screened.findings.append(
            Finding(
                kind="withheld_reveals",
                summary=f"{name} withheld {missed:,} of {due:,} reveals.",
                p_value=p_value,
                player=player,
                name=name,
                trials=due,
                hits=missed,
                expected=due * _USUAL_RATE,
                isk=round(isk),
                examples=tuple(GameId(*id) for *id, _ in examples),
                latest=tuple(Trial(GameId(*id), bool(is_missed)) for *id, is_missed in reversed(latest)),
            )
        )
    return screened
