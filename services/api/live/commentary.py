"""The story in an update: told once, and again only for the owner of a secret."""

from collections.abc import Sequence

import structlog

from engine.messages import Commanded, Event
from engine.table import Table, evolve
from engine.table.story import known_at
from events.log.record import Record, StoredRecord
from services.api.http.json_io import encode
from services.commit.tables import TABLES
from services.projections import story
from services.projections.story import StoryLine

log = structlog.get_logger()


def lines_if_any(before: Table | None, record: Record, event: Event) -> list[StoryLine]:
    """A game that can't tell an event can still be played."""
    try:
        return story.lines(before, record, event)
    except Exception:  # a game from another package can fail in any way
        log.exception("story_failed", table=before and before.id, seq=record.seq)
        return []


class Commentary:
    __slots__ = ("_lines", "_public", "_secrets")

    def __init__(self, before: Table, records: Sequence[StoredRecord]) -> None:
        self._lines: list[list[StoryLine]] = []
        self._secrets: dict[str | None, list[tuple[int, Table, Record, Event]]] = {}
        event = None
        for place, stored in enumerate(records):
            before = evolve(before, event) if event else before
            event = heard = TABLES.event(before, stored)
            if isinstance(event, Commanded):  # what came of it is told instead
                self._lines.append([])
                continue
            if stored.secret:
                heard = known_at(None, event)
                self._secrets.setdefault(stored.owner, []).append((place, before, stored.public, event))
            self._lines.append(lines_if_any(before, stored.public, heard))
        self._public = _encoded(self._lines)

    def encoded_for(self, viewer: str | None) -> bytes:
        if viewer not in self._secrets:
            return self._public
        lines = self._lines.copy()
        for place, before, record, event in self._secrets[viewer]:
            lines[place] = lines_if_any(before, record, event)
        return _encoded(lines)


def _encoded(by_record: list[list[StoryLine]]) -> bytes:
    return encode([line for lines in by_record for line in lines])
