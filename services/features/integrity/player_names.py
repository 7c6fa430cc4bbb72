"""Gives the rows of an audit their players' present names."""

import sqlite3

from events.redis.database import Database
from events.store.batches import batched
from services.features.accounts import directory

_AT_ONCE = 10_000


async def fill_in(scratch: sqlite3.Connection, database: Database) -> None:
    scratch.execute("CREATE TEMP TABLE present_names (player TEXT PRIMARY KEY, name TEXT)")
    for some in batched(scratch.execute("SELECT player, name FROM accounts"), _AT_ONCE):
        people = await directory.labels_of(database, (player for player, _ in some))
        named = [(player, people.name(player, logged)) for player, logged in some]
        scratch.executemany("INSERT INTO present_names VALUES (?, ?)", named)
    for table in "accounts", "entrants", "moves":
        scratch.execute(
            f"UPDATE {table} SET name = (SELECT name FROM present_names WHERE player = {table}.player)"
        )
