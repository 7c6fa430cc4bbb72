"""The CSV files. New columns go at the end, so that programs which read the files keep working."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from services.features.integrity.findings.finding import Finding
from services.features.integrity.findings.suspicion import name_of
from services.platform.formats import moments, spreadsheets

GAMES = """
    SELECT table_id AS "table", number, game, listed, started, ended, reason, escrow, players, winners,
        rated, iif(rated, annulled, FALSE) AS annulled
    FROM games LEFT JOIN rated_games USING (table_id, number) ORDER BY games.rowid
"""
ENTRANTS = """
    SELECT table_id AS "table", number, seat, player, entrants.name, is_bot, is_winner, paid, won, refunded,
        won + refunded - paid AS net, time_outs, revealed, missed, entropy_last,
        change AS rating_change, max(0, started - opened) AS account_age_ms
    FROM entrants JOIN games USING (table_id, number) JOIN accounts USING (player)
        LEFT JOIN rating_changes USING (table_id, number, player)
    ORDER BY entrants.rowid
"""
MOVES = """
    SELECT table_id AS "table", number, seq, game, seat, player, name, move, arguments, at, thought_ms,
        timed_out
    FROM moves ORDER BY rowid
"""

_BOOLEANS = "listed", "rated", "annulled", "is_bot", "is_winner", "revealed", "missed", "entropy_last"
_FORMATS: dict[str, Callable[[Any], spreadsheets.Cell]] = {
    **dict.fromkeys((*_BOOLEANS, "timed_out"), bool),
    **dict.fromkeys(("started", "ended", "at"), moments.iso),
}
_FINDING_COLUMNS = (
    *("player", "kind", "name", "other", "other_name", "others", "trials", "hits", "expected", "isk"),
    *("rating_change", "p_value", "examples", "summary"),
)
_ROWS_AT_ONCE = 1000
_MOST_OTHERS = 1000  # a spreadsheet's cell holds 32,767 characters


def queried(scratch: sqlite3.Connection, query: str) -> Iterator[str]:
    found = scratch.execute(query)
    columns = [column for column, *_ in found.description]
    formats = [_FORMATS.get(column) for column in columns]
    yield spreadsheets.heading(columns)
    while rows := found.fetchmany(_ROWS_AT_ONCE):
        yield spreadsheets.lines(
            (
                form(cell) if form and cell is not None else cell
                for form, cell in zip(formats, row, strict=True)
            )
            for row in rows
        )


def of_findings(scratch: sqlite3.Connection, findings: Iterable[Finding]) -> Iterator[str]:
    yield spreadsheets.heading(_FINDING_COLUMNS)
    for one in findings:
        row = (
            one.player,
            one.kind,
            one.name,
            " ".join(one.others[:_MOST_OTHERS]),
            name_of(scratch, one.others[0]) if len(one.others) == 1 else None,
            len(one.others),
            one.trials,
            one.hits,
            None if one.expected is None else f"{one.expected:.1f}",
            one.isk,
            one.rating_change,
            f"{one.p_value:.2g}",
            " ".join(f"{table}/{number}" for table, number in one.examples),
            one.summary,
        )
        yield spreadsheets.lines([row])
