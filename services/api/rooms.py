"""The tables that someone on this node is watching, and word of when they change.

Nothing is queued for a watcher. Each keeps its own place in the log, so a slow one only falls behind.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context
from functools import partial
from itertools import compress

import structlog

from engine.messages import UnknownVersion
from engine.table import Table
from events.feed import Announcement
from events.link import Unavailable
from events.record import Head, Kept
from services.api.news import News
from services.api.sockets import WriteNow
from services.house import House
from services.journal.journal import Advance
from services.journal.kind import Folded
from services.journal.reading import NotFound
from services.journal.tables import TABLES

QUIET_S = 10.0
_SWEEP_SLICES = 100  # so that ten thousand quiet rooms aren't all woken in the same instant
_RECENT_ADVANCES = 4

log = structlog.get_logger()


class Reader:
    """A socket's place in a table's log."""

    __slots__ = ("head", "viewer", "write_now")

    def __init__(self, viewer: str | None, head: Head, write_now: WriteNow) -> None:
        self.viewer = viewer
        self.head = head
        self.write_now = write_now


Letter = tuple[Reader, bytes, Head, asyncio.Event]
"""A reader's next frame, the place to which it takes them, and their bell in case it can't be sent."""


class Room:
    __slots__ = ("bells", "latest", "nudges", "quiet", "recent", "refreshing", "shard", "stale", "told")

    def __init__(self, latest: Folded[Table]) -> None:
        self.latest = latest
        self.told = latest.head
        self.shard = TABLES.stream(latest.state.id).shard
        self.recent: list[tuple[str, Sequence[Kept]]] = []
        self.bells: dict[asyncio.Event, Reader | None] = {}
        """Every watcher's. One that is a socket with nothing to do has its reader here."""
        self.nudges = 0
        """Rises when the room has been quiet for a while."""
        self.quiet = False
        self.stale = False
        self.refreshing: asyncio.Task[None] | None = None

    def advance(self, advance: Advance[Table]) -> None:
        if advance.previous != self.latest.head.hash:
            self.recent.clear()
        if advance.records:
            self.recent.append((advance.previous, advance.records))
            del self.recent[:-_RECENT_ADVANCES]
        self.latest, self.quiet = advance.folded, False

    def letters(self, now: int) -> list[Letter]:
        """The news for each reader that has had all before it. Other watchers are rung instead."""
        told, head = self.told, self.latest.head
        self.told = head
        records, news, letters = self.since(told), None, []
        frames: dict[str | None, bytes] = {}  # so that a crowd of spectators shares one
        for bell, reader in self.bells.items():
            if records and reader and reader.head.hash == told.hash:
                news = news or News(records, self.latest, now)
                if reader.viewer not in frames:
                    frames[reader.viewer] = news.update_for(reader.viewer)
                letters.append((reader, frames[reader.viewer], head, bell))
            else:
                bell.set()
        if len(letters) == len(self.bells):
            self.recent.clear()  # nobody will come for them
        return letters

    def ring(self) -> None:
        for bell in self.bells:
            bell.set()

    def nudge_if_quiet(self) -> bool:
        """Whether nothing has happened since the sweep before."""
        was_quiet, self.quiet = self.quiet, not self.quiet
        if was_quiet:
            self.nudges += 1
            self.ring()
        return was_quiet

    def since(self, head: Head) -> Sequence[Kept] | None:
        """The records from `head` to the latest, if they are still at hand."""
        records: Sequence[Kept] = ()
        for previous, added in reversed(self.recent):
            records = [*added, *records]
            if previous == head.hash:
                return records
        return None


class Rooms:
    def __init__(self, house: House) -> None:
        self.closing = False
        self._house = house
        self._rooms: dict[str, Room] = {}
        self._with_news: dict[Room, None] = {}
        house.tables.on_advance = self._advanced

    @contextmanager
    def watch(self, latest: Folded[Table]) -> Iterator[tuple[Room, asyncio.Event]]:
        """The table's room, and a bell that is set whenever there may be news in it."""
        table_id = latest.state.id
        stream = TABLES.stream(table_id)
        own_channel = self._house.store.own_channel(stream)
        room = self._rooms.get(table_id)
        if room is None:
            room = self._rooms[table_id] = Room(latest)
            self._house.feed.listen(stream.key, partial(self._heard, table_id))
            self._house.feed.listen(own_channel, _unheard)
        bell = asyncio.Event()
        room.bells[bell] = None
        try:
            yield room, bell
        finally:
            del room.bells[bell]
            if not room.bells:
                del self._rooms[table_id]
                self._house.feed.ignore(own_channel)
                self._house.feed.ignore(stream.key)

    async def sweep(self) -> None:
        """Checks quiet rooms against the stream, in case an announcement was lost, and nudges them."""
        checks: set[asyncio.Task[None]] = set()
        while True:
            ids = list(self._rooms)
            for start in range(_SWEEP_SLICES):
                await asyncio.sleep(QUIET_S / 2 / _SWEEP_SLICES)
                rooms = [room for id in ids[start::_SWEEP_SLICES] if (room := self._rooms.get(id))]
                if quiet := [room for room in rooms if room.nudge_if_quiet()]:
                    check = asyncio.create_task(self._check(quiet))
                    checks.add(check)
                    check.add_done_callback(checks.discard)

    def close(self) -> None:
        """Sends long-polls home."""
        self.closing = True
        for room in self._rooms.values():
            room.ring()

    async def _check(self, rooms: list[Room]) -> None:
        """Asks only for what follows each room's latest record, which is nearly always nothing."""
        with suppress(Unavailable):  # the next sweep tries again
            ahead = ((TABLES.stream(room.latest.state.id), room.latest.head.seq + 1) for room in rooms)
            missed = await asyncio.gather(*(self._house.store.commits_from(*at, most=1) for at in ahead))
            for room in compress(rooms, missed):
                self._refresh(room.latest.state.id, room)

    def _advanced(self, table_id: str, advance: Advance[Table]) -> None:
        if room := self._rooms.get(table_id):
            room.advance(advance)
            if not self._with_news:
                asyncio.get_running_loop().call_soon(self._spread_news, context=Context())
            self._with_news[room] = None

    def _spread_news(self) -> None:
        """Once for each turn of the event loop: all the encoding, and then all the system calls.

        Each runs faster for not being interleaved with the other, and commits that came together go as one.
        """
        rooms, self._with_news = self._with_news, {}
        letters: list[Letter] = []
        for room in rooms:
            try:
                letters += room.letters(self._house.pulse.now(room.shard))
            except Exception:  # one table's fault must not silence the rest
                log.exception("news_failed", table=room.latest.state.id)
                room.ring()
        for reader, frame, head, bell in letters:
            if reader.write_now(frame):
                reader.head = head
            else:
                bell.set()

    def _heard(self, table_id: str, message: bytes | None) -> None:
        if message and message.startswith(self._house.store.origin):
            return
        # A commit is announced before any replica has it. Where they must confirm it, only a read will do.
        trusted = None if self._house.database.replicas else message
        if not (trusted and self._house.tables.hear(table_id, Announcement.read(trusted))):
            self._refresh(table_id, self._rooms[table_id])

    def _refresh(self, table_id: str, room: Room) -> None:
        async def until_fresh() -> None:
            try:
                while room.stale:
                    room.stale = False
                    with suppress(Unavailable, UnknownVersion, NotFound):  # the next sweep tries again
                        latest = await self._house.tables.read(table_id)
                        if latest.head != room.latest.head:
                            self._advanced(table_id, Advance(latest))
            finally:
                room.refreshing = None

        room.stale = True
        room.refreshing = room.refreshing or asyncio.create_task(until_fresh())


def _unheard(_: bytes | None) -> None:
    """Nothing is ever said on a node's own channel. It is there to be counted."""
