"""Turns a one-sided test result into a finding, with its games, its other parties and a sentence."""

import sqlite3
from typing import Literal, NamedTuple

from services.features.integrity.findings.finding import (
    MOST_CHARTED,
    MOST_EXAMPLES,
    Finding,
    GameId,
    Kind,
    Trial,
)

Sign = Literal["walkover", "only_rival"]
"""The loser made no move; or either that, or they are new and have played only in the winner's games."""

_SIGNS: dict[Sign | None, str] = {
    None: "",
    "walkover": " against someone who made no move",
    "only_rival": " against someone who made no move or has no other games",
}

_CHOSEN = """
    WITH chosen AS (
        SELECT evidence.*, table_id, number, ended,
            is_win AND (:sign IS NULL OR is_walkover OR :sign = 'only_rival' AND is_only_rival) AS is_hit
        FROM evidence JOIN games ON games.rowid = game_id
        WHERE measure = :measure AND player = :player AND other = :other
            AND (:game IS NULL OR (games.game = :game AND games.listed = :listed))
            AND is_debut >= :only_debuts AND is_large >= :only_large AND (:sign IS NULL OR is_high)
    )
"""
_SUMS = f"""{_CHOSEN}
    SELECT total(iif(is_win, isk, -isk)), sum(change)
    FROM chosen LEFT JOIN rating_changes USING (table_id, number, player)
"""
_NEWCOMERS_BEATEN = f"""{_CHOSEN}
    SELECT meetings.other FROM chosen JOIN meetings USING (player, game_id), settings
    WHERE result > 0 AND (:sign IS NULL OR is_hit) AND other_nth <= newcomer_games
    GROUP BY 1 ORDER BY total(meetings.isk) DESC, 1
"""
_EXAMPLES = f"""{_CHOSEN}
    SELECT table_id, number FROM chosen WHERE is_hit ORDER BY isk DESC, ended, game_id LIMIT {MOST_EXAMPLES}
"""
_LATEST = f"""{_CHOSEN}
    SELECT table_id, number, is_win FROM chosen ORDER BY ended DESC, game_id DESC LIMIT {MOST_CHARTED}
"""


class Selection(NamedTuple):
    """Which of a player's trials are tested."""

    setting: tuple[str, bool] | None
    """Only this game, and only at listed tables or only at unlisted ones."""
    only_debuts: bool = False
    """Only the newcomers' first games."""
    only_large: bool = False
    """Only the games in which more ISK changed hands than on average."""
    sign: Sign | None = None
    """Only the games for high stakes. A win counts only if it shows this sign of having been given away."""


class Suspicion(NamedTuple):
    kind: Kind
    measure: str
    player: str
    other: str
    """Empty for a test against newcomers."""
    selection: Selection
    trials: int
    wins: int
    expected: float
    p_value: float


def finding(scratch: sqlite3.Connection, found: Suspicion) -> Finding:
    game, listed = found.selection.setting or (None, None)
    which = found._asdict() | found.selection._asdict() | {"game": game, "listed": listed}
    isk, rating_change = scratch.execute(_SUMS, which).fetchone()
    others = [found.other] if found.other else [id for [id] in scratch.execute(_NEWCOMERS_BEATEN, which)]
    name = name_of(scratch, found.player)
    opponents = name_of(scratch, found.other) if found.other else f"{len(others):,} new accounts"
    if found.measure == "isk":
        gain = f"took {round(isk):,} ISK from {opponents}"
    elif rating_change is None:
        gain = f"beat {opponents} in rated play"
    else:
        gain = f"gained {rating_change:,} rating points against {opponents}"
    latest = [Trial(GameId(*id), bool(is_win)) for *id, is_win in scratch.execute(_LATEST, which)]
    record = f"{found.wins:,} of {found.trials:,} {_games(found.selection)}{_SIGNS[found.selection.sign]}"
    return Finding(
        kind=found.kind,
        summary=f"{name} {gain}, winning {record}.",
        p_value=found.p_value,
        player=found.player,
        name=name,
        others=tuple(others),
        trials=found.trials,
        hits=found.wins,
        expected=found.expected,
        isk=round(isk),
        rating_change=rating_change,
        examples=tuple(map(GameId._make, scratch.execute(_EXAMPLES, which))),
        latest=tuple(reversed(latest)),
    )


def name_of(scratch: sqlite3.Connection, player: str) -> str:
    return str(scratch.execute("SELECT name FROM accounts WHERE player = ?", [player]).fetchone()[0])


def _games(selection: Selection) -> str:
    games = "first games" if selection.only_debuts else "large games" if selection.only_large else "games"
    games = "high-stakes games" if selection.sign else games
    if not selection.setting:
        return games
    game, listed = selection.setting
    return f"{games} of {game} at {'listed' if listed else 'unlisted'} tables"
