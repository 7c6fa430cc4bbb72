"""Pages of the journal, for those who follow it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct

from engine.journal.entries import Entry, GameEntry, TournamentEntry
from engine.journal.events import Rewind
from engine.journal.state import Journal
from engine.journal.tree import TILE_WIDTH
from engine.messages import UnknownVersion
from events.redis.database import Damaged
from events.store.archive.errors import BadSegment
from events.store.batches import all_of, batched
from services.features.history import listings
from services.features.tables import lobby
from services.platform.commit.journal import JOURNAL
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.journal import reading
from services.platform.watch import Watch

_MOST_READ = 2000  # entries for one page, however few of them the caller may see


class JournalPage(Struct, frozen=True):
    """Entries of the journal, oldest first."""

    items: Sequence[Entry]
    through: int
    """The last position that was looked at, or -1 in an empty journal. Pass it as the next `after`."""
    size: int
    """How many entries the whole journal has."""
    origin: str
    """The journal's name. If it changes, this is another journal."""
    restores: Sequence[Rewind]
    """The restores from a backup so far, oldest first."""


async def page(context: Context, journal: Journal, after: int, limit: int, *, sees_all: bool) -> JournalPage:
    """If an entry can't be read, the page ends before it. The page that would begin with it raises."""
    items: list[Entry] = []
    through, stop = min(after, journal.size - 1), min(journal.size, after + 1 + _MOST_READ)
    while len(items) < limit and through + 1 < stop:
        most = limit - len(items) if sees_all else TILE_WIDTH
        positions = range(through + 1, min(stop, through + 1 + most))
        try:
            found = await reading.entries(context.reader, positions)
        except BadSegment:
            if through == after:
                raise
            break
        items += found if sees_all else await _public(context, found, limit - len(items))
        through = items[-1].position if len(items) == limit else found[-1].position
    return JournalPage(items, through, journal.size, journal.origin, journal.restores)


async def grown_past(context: Context, journal: Journal, wait_s: float) -> Journal:
    """The journal once it has more entries, or as it is after waiting this long."""
    changed = asyncio.Event()

    async def read() -> Journal:
        return (await reading.latest(context)).state

    with context.watches.follow(JOURNAL.key, partial(Watch, journal, read), changed.set) as watch:
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_s):
                while watch.latest.size <= journal.size and not context.watches.is_closing:
                    changed.clear()
                    await changed.wait()
        return watch.latest if watch.latest.size > journal.size else journal


async def _public(context: Context, entries: list[Entry], most: int) -> list[Entry]:
    """The first of these entries that are of listed play. The operator may have unlisted some since.

    A game whose table can't be read stays in the feed if the lobby still has that table.
    """

    async def is_still_listed(entry: GameEntry | TournamentEntry) -> bool:
        try:
            if isinstance(entry, GameEntry):
                return await listings.is_listed(context, entry.table)
            return not (await context.tournaments.read(entry.tournament)).state.is_unlisted
        except (Damaged, NotFound, UnknownVersion):
            return isinstance(entry, GameEntry) and await lobby.lists(context, entry.table, entry.at)

    listed = [one for one in entries if isinstance(one, GameEntry | TournamentEntry) and one.listed]
    shown: list[Entry] = []
    for some in batched(listed, most):
        by_stream = {one.stream: one for one in some}
        verdicts = dict(zip(by_stream, await all_of(by_stream.values(), is_still_listed), strict=True))
        shown += (one for one in some if verdicts[one.stream])
        if len(shown) >= most:
            break
    return shown[:most]
