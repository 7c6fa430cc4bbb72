"""An update's story lines. They are written once for all viewers, and again only for a secret's owner."""

from collections.abc import Sequence

import structlog
from msgspec import Raw

from engine.messages import Commanded, Event
from engine.table import Table
from engine.table.labels import Labels
from engine.table.words.story import DETAIL_KINDS, is_only_detail, known_at
from events.log.record import Record
from services.features.tables import story
from services.features.tables.story import StoryLine
from services.platform.commit.cache import Advance
from services.platform.http.json_io import encode

log = structlog.get_logger()


def lines_if_any(
    details: bool, before: Table | None, record: Record, event: Event, people: Labels
) -> list[StoryLine]:
    """An event's story lines, or none if the game fails to word it. That must not stop play."""
    try:
        lines = story.lines(before, record, event, people)
        return lines if details else [line for line in lines if line.kind not in DETAIL_KINDS]
    except Exception:  # a game from another package can fail in any way
        log.exception("story_failed", table=before and before.id, seq=record.seq)
        return []


class Commentary:
    __slots__ = ("_details", "_lines", "_people", "_public", "_secrets")

    def __init__(self, advances: Sequence[Advance[Table]], people: Labels, details: bool) -> None:
        self._people, self._details = people, details
        lines: list[StoryLine] = []
        self._secrets: dict[str | None, list[tuple[slice, Table, Record, Event]]] = {}
        """By a secret's owner: where its public lines are, and the inputs for the private ones."""
        for advance in advances:
            for stored, before, event in zip(advance.records, advance.befores, advance.events, strict=True):
                if type(event) is Commanded or (not details and is_only_detail(before, event)):
                    continue
                start = len(lines)
                lines += lines_if_any(
                    details, before, stored.public, known_at(None, event) if stored.secret else event, people
                )
                if stored.secret:
                    place = slice(start, len(lines))
                    self._secrets.setdefault(stored.owner, []).append((place, before, stored.public, event))
        self._lines, self._public = lines, Raw(encode(lines))

    def encoded_for(self, viewer: str | None) -> Raw | list[StoryLine]:
        if viewer not in self._secrets:
            return self._public
        lines = self._lines.copy()
        for place, before, record, event in reversed(self._secrets[viewer]):
            lines[place] = lines_if_any(self._details, before, record, event, self._people)
        return lines
