"""Finds what each rated game did to its players' ratings, by replaying the journal as the workers do."""

import sqlite3

from msgspec.structs import replace

from engine.journal.entries import GameEntry
from events.redis.database import Damaged, Database
from events.store.reader import StreamReader
from services.features.ratings import ratings
from services.platform.commit.journal import JOURNAL
from services.platform.journal import consuming, reading
from services.platform.journal.consumer import Pass, Progress

_UNKNOWN = """
    SELECT count(*) FROM games LEFT JOIN rated_games USING (table_id, number) WHERE rated AND annulled IS NULL
"""
_LEFT_EMPTY = "Changes of rating and annulments are left empty"


async def fill_in(scratch: sqlite3.Connection, database: Database, reader: StreamReader) -> list[str]:
    """Fills the scratch database's `rated_games` and `rating_changes`. Returns a sentence for each gap."""
    if not scratch.execute(_UNKNOWN).fetchone()[0]:
        return []
    if not await reading.backfilled(database).read():
        return [f"{_LEFT_EMPTY}, as the journal isn't filled yet."]
    gaps = []
    try:
        if set_aside := await _replay(scratch, reader):
            gaps.append(f"Changes of rating leave out the journal's unusable entries: {set_aside:,}.")
    except (Damaged, ValueError) as error:
        scratch.executescript("DELETE FROM rated_games; DELETE FROM rating_changes")
        return [f"{_LEFT_EMPTY}, as the journal can't be read: {error}"]
    if unknown := scratch.execute(_UNKNOWN).fetchone()[0]:
        gaps.append(f"{_LEFT_EMPTY} for rated games that aren't in the journal: {unknown:,}.")
    return gaps


async def _replay(scratch: sqlite3.Connection, reader: StreamReader) -> int:
    """Returns how many entries were set aside."""
    work = Pass(ratings.CONSUMER, Progress(ratings.CONSUMER.version), {})
    before: dict[str, ratings.Skill] = {}
    async for step, changed in consuming.replay(reader, work, (await reader.head(JOURNAL))[0]):
        if not (isinstance(step.found, GameEntry) and (game := step.found.result).ranks):
            continue
        is_annulled = ratings.is_annulled(game, work.values)
        scratch.execute("REPLACE INTO rated_games VALUES (?, ?, ?)", [game.table, game.number, is_annulled])
        for player in game.ranks or ():
            subject = ratings.Subject(game.game, player)
            was, now = ratings.skill_in(before, subject), ratings.skill_in(work.values, subject)
            change = [game.table, game.number, player, now.estimate.rating - was.estimate.rating]
            scratch.execute("REPLACE INTO rating_changes VALUES (?, ?, ?, ?)", change)
            if subject.field in changed:  # no rating depends on its history, which would fill the memory
                before[subject.field] = work.values[subject.field] = replace(now, history=())
    return work.progress.set_aside
