"""The audit's temporary SQLite database of finished games. It is on disk, to spare memory.

Each of the audit's jobs fills a database of its own. They are merged in the order of their tables, so the
rows' order doesn't depend on the number of processes.
"""

import sqlite3
from pathlib import Path

_FROM_JOBS = """
    CREATE TABLE games (
        table_id TEXT, number INT, game TEXT, listed INT, started INT, ended INT, reason TEXT, escrow INT,
        players INT, winners INT, rated INT, people INT
    );
    CREATE TABLE entrants (
        table_id TEXT, number INT, seat INT, player TEXT, name TEXT, is_bot INT, is_winner INT, paid INT,
        won INT, refunded INT, time_outs INT, revealed INT, missed INT, entropy_last INT,
        side INT,  -- the lowest seat of the player's team, or their own
        moved INT,  -- whether the player made any move of their own
        staked INT  -- `paid`, and what the player paid into the games that rolled over into this one
    );
    CREATE TABLE moves (
        table_id TEXT, number INT, seq INT, game TEXT, seat INT, player TEXT, name TEXT, move TEXT,
        arguments TEXT, at INT, thought_ms INT, timed_out INT
    );
    CREATE TABLE shuffles (table_id TEXT, number INT, game TEXT, size INT, cards BLOB);
"""
_ADDED_LATER = """
    CREATE TABLE accounts (player TEXT PRIMARY KEY, name TEXT, opened INT, granted INT);
    CREATE TABLE rated_games (table_id TEXT, number INT, annulled INT, PRIMARY KEY (table_id, number));
    CREATE TABLE rating_changes (
        table_id TEXT, number INT, player TEXT, change INT, PRIMARY KEY (table_id, number, player)
    );
"""


def create(path: Path | None = None) -> sqlite3.Connection:
    """With no path, the database is deleted when it is closed."""
    scratch = sqlite3.connect(path or "")
    scratch.row_factory = sqlite3.Row
    scratch.executescript(f"PRAGMA synchronous = OFF; {_FROM_JOBS} {_ADDED_LATER}")
    return scratch


def merge(scratch: sqlite3.Connection, part: Path) -> None:
    """Moves a job's rows to the end of the database."""
    scratch.execute("ATTACH ? AS part", [str(part)])
    with scratch:
        for table in "games", "entrants", "moves", "shuffles":
            scratch.execute(f"INSERT INTO {table} SELECT * FROM part.{table} ORDER BY rowid")
    scratch.execute("DETACH part")
    part.unlink()


def index(scratch: sqlite3.Connection) -> None:
    """Call this once all games are in. It also lists the accounts."""
    scratch.executescript("""
        CREATE UNIQUE INDEX games_by_number ON games (table_id, number);
        CREATE INDEX entrants_by_game ON entrants (table_id, number);
        CREATE INDEX entrants_by_player ON entrants (player);
        CREATE INDEX shuffles_by_deck ON shuffles (game, size);
        INSERT INTO accounts (player, name) SELECT player, name FROM (
            SELECT player, name, max(ended) FROM entrants JOIN games USING (table_id, number) GROUP BY player
        );
    """)


def insert(scratch: sqlite3.Connection, table: str, **row: str | int | bytes | None) -> int:
    """Returns the new row's id."""
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return scratch.execute(statement, [*row.values()]).lastrowid or 0
