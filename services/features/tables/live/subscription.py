"""One watched table on this node: its latest state, and who is waiting for it to change."""

import asyncio
from collections.abc import Callable

from engine.table import Table
from events.log.receipt import SigningKey
from events.log.record import Head
from services.features.tables.live.frames import Heartbeat
from services.features.tables.live.update_frame import UpdateFrame, Views, Wants
from services.platform.commit.committer import Advance
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.http.json_io import encode
from services.platform.sockets.transport import WriteNow

_RECENT_ADVANCES = 4
_SHARED_FOR_MS = 50  # clients set their clocks by a view's `now`


class Cursor:
    """A socket's place in a table's log."""

    __slots__ = ("head", "owes_heartbeat", "viewer", "wants", "write_now")

    def __init__(self, viewer: str | None, wants: Wants, head: Head, write_now: WriteNow) -> None:
        self.viewer = viewer
        self.wants = wants
        self.head = head
        self.write_now = write_now
        self.owes_heartbeat = False


PendingFrame = tuple[Cursor, bytes, Head, asyncio.Event]
"""An encoded update, waiting to be written to one subscriber.

With it are the head that it brings them to, and their wakeup in case it can't be written at once.
"""


class Subscription:
    """What all the sockets and long polls at one table share."""

    __slots__ = (
        "_pushed", "_recent", "_updates", "_views", "latest", "observers", "quiet", "refreshing", "stale",
        "stream", "waiters",
    )  # fmt: skip

    def __init__(self, latest: StateAt[Table]) -> None:
        self.latest = latest
        self.stream = TABLES.stream(latest.state.id)
        self.waiters: dict[asyncio.Event, Cursor | None] = {}
        """Each watcher's wakeup, with its cursor if it is a socket that has nothing to send."""
        self.observers: set[Callable[[], None]] = set()
        """Are called as the table changes. They want its state, and not its records."""
        self.quiet = False
        self.stale = False
        self.refreshing: asyncio.Task[None] | None = None
        self._pushed = latest.head
        self._recent: list[tuple[StateAt[Table], Advance[Table]]] = []
        self._updates: dict[str, UpdateFrame] = {}
        """Those that lead to the latest, by the hash that they start from."""
        self._views: Views | None = None
        """What was last pushed, for the next patch to start from."""

    def advance(self, advance: Advance[Table]) -> None:
        if advance.previous == self.latest.head.hash:
            self._recent.append((self.latest, advance))
            del self._recent[:-_RECENT_ADVANCES]
        else:
            self._recent.clear()
        self._updates.clear()
        self.latest, self.quiet = advance.after, False
        for observer in self.observers:
            observer()

    def pending_frames(self, now: int, key: SigningKey | None) -> list[PendingFrame]:
        """The next update for each socket that has had all before it. Other watchers are woken instead."""
        pushed, head = self._pushed, self.latest.head
        self._pushed = head
        update, pending, is_patched = None, [], False
        for wakeup, cursor in self.waiters.items():
            is_next = cursor and cursor.head.hash == pushed.hash
            if cursor and is_next and (update := update or self.update_from(pushed, now, key)):
                pending.append((cursor, update.encoded_for(cursor.viewer, cursor.wants), head, wakeup))
                is_patched = is_patched or cursor.wants.patches
            else:
                wakeup.set()
        self._views = update.views if update and is_patched else None
        return pending

    def forget_if_delivered(self) -> None:
        """Lets go of recent records, unless someone will come for them."""
        for cursor in self.waiters.values():
            if cursor is None or cursor.head is not self._pushed:
                return
        self._recent.clear()
        self._updates.clear()

    def update_from(self, head: Head, now: int, key: SigningKey | None) -> UpdateFrame | None:
        """The update from `head` to the latest, if its records are still at hand."""
        update = self._updates.get(head.hash)
        if update and now - update.views.public.now < _SHARED_FOR_MS:
            return update
        advances: list[Advance[Table]] = []
        for before, advance in reversed(self._recent):
            advances.insert(0, advance)
            if before.head.hash == head.hash:
                known = self._views if self._views and self._views.table is before else before
                update = self._updates[head.hash] = UpdateFrame(known, advances, now, key)
                return update
        return None

    def wake_all(self) -> None:
        for wakeup in self.waiters:
            wakeup.set()

    def sweep(self) -> bool:
        """Whether nothing has happened since the sweep before. It is never so twice running."""
        was_quiet, self.quiet = self.quiet, not self.quiet
        return was_quiet

    def send_heartbeats(self, now: int) -> None:
        frame = encode(Heartbeat(self.latest.head.seq, now))
        for wakeup, cursor in self.waiters.items():
            if cursor and not cursor.write_now(frame):
                cursor.owes_heartbeat = True
                wakeup.set()
