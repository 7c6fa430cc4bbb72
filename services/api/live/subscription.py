"""One watched table on this node: its latest state, and who is waiting for it to change."""

import asyncio
from collections.abc import Sequence

from engine.table import Table
from events.log.record import Head, StoredRecord
from services.api.live.transport import WriteNow
from services.api.live.update_frame import UpdateFrame
from services.commit.committer import Advance
from services.commit.stream_type import StateAt
from services.commit.tables import TABLES

_RECENT_ADVANCES = 4


class Cursor:
    """A socket's place in a table's log."""

    __slots__ = ("head", "viewer", "write_now")

    def __init__(self, viewer: str | None, head: Head, write_now: WriteNow) -> None:
        self.viewer = viewer
        self.head = head
        self.write_now = write_now


PendingFrame = tuple[Cursor, bytes, Head, asyncio.Event]
"""An encoded update, waiting to be written to one subscriber.

With it are the head that it brings them to, and their wakeup in case it can't be written at once.
"""


class Subscription:
    """What all the sockets and long polls at one table share."""

    __slots__ = (
        "heartbeats", "latest", "pushed", "quiet", "recent", "refreshing", "shard", "stale", "waiters",
    )  # fmt: skip

    def __init__(self, latest: StateAt[Table]) -> None:
        self.latest = latest
        self.pushed = latest.head
        self.shard = TABLES.stream(latest.state.id).shard
        self.recent: list[tuple[str, Sequence[StoredRecord]]] = []
        self.waiters: dict[asyncio.Event, Cursor | None] = {}
        """Each watcher's wakeup, with its cursor if it is a socket that has nothing to send."""
        self.heartbeats = 0
        """A count that rises whenever sockets should send a heartbeat frame."""
        self.quiet = False
        self.stale = False
        self.refreshing: asyncio.Task[None] | None = None

    def advance(self, advance: Advance[Table]) -> None:
        if advance.previous != self.latest.head.hash:
            self.recent.clear()
        if advance.records:
            self.recent.append((advance.previous, advance.records))
            del self.recent[:-_RECENT_ADVANCES]
        self.latest, self.quiet = advance.after, False

    def pending_frames(self, now: int) -> list[PendingFrame]:
        """The next update for each socket that has had all before it. Other watchers are woken instead."""
        pushed, head = self.pushed, self.latest.head
        self.pushed = head
        records, update, pending = self.since(pushed), None, []
        frames: dict[str | None, bytes] = {}  # so that a crowd of spectators shares one
        for wakeup, cursor in self.waiters.items():
            if records and cursor and cursor.head.hash == pushed.hash:
                update = update or UpdateFrame(records, self.latest, now)
                if (viewer := update.audience(cursor.viewer)) not in frames:
                    frames[viewer] = update.encoded_for(viewer)
                pending.append((cursor, frames[viewer], head, wakeup))
            else:
                wakeup.set()
        if len(pending) == len(self.waiters):
            self.recent.clear()  # nobody will come for them
        return pending

    def wake_all(self) -> None:
        for wakeup in self.waiters:
            wakeup.set()

    def sweep(self) -> bool:
        """Prompts a heartbeat frame, and returns True, if nothing has happened since the sweep before."""
        was_quiet, self.quiet = self.quiet, not self.quiet
        if was_quiet:
            self.heartbeats += 1
            self.wake_all()
        return was_quiet

    def since(self, head: Head) -> Sequence[StoredRecord] | None:
        """The records from `head` to the latest, if they are still at hand."""
        records: Sequence[StoredRecord] = ()
        for previous, added in reversed(self.recent):
            records = [*added, *records]
            if previous == head.hash:
                return records
        return None
