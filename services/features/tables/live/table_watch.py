"""A table that someone on this node follows: its latest state, and the update that led to it."""

import asyncio
import contextvars
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import compress

import structlog

from engine.messages import UnknownVersion
from engine.table import Table, scheduling
from engine.table.events import EntropyRevealed, GameSettled
from engine.table.labels import NO_LABELS
from events.redis.database import Damaged
from events.store.archive.errors import ArchiveUnavailable
from events.store.pubsub import PublishedCommit
from services.features.tables.live.cached_views import Views
from services.features.tables.live.table_labels import TableLabels
from services.features.tables.live.update_frame import UpdateFrame
from services.platform.commit.cache import Advance
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.watch import Watch

QUIET_S = 10.0
HOLD_S = 0.1
_SWEEP_SLICES = 50  # so that ten thousand quiet tables aren't all woken in the same instant

log = structlog.get_logger()


class TableWatch(Watch[StateAt[Table]]):
    """Follows the node's cached state. Commits in one round of the event loop are announced as one change.

    A step that leads up to a deal is held for a moment, so that it usually goes out with the next step.
    """

    rest_s = 0.0

    def __init__(self, context: Context, latest: StateAt[Table]) -> None:
        super().__init__(latest, self._read_if_possible)
        self.stream = TABLES.stream(latest.state.id)
        self.on_quiet: set[Callable[[], None]] = set()
        """Callbacks for every `QUIET_S` in which nothing happens at the table."""
        self._context = context
        self._loop = asyncio.get_running_loop()
        self._is_quiet = False
        self.labels = TableLabels(context)
        self._labelling: asyncio.Task[None] | None = None
        self._announced = Views(latest, 0, NO_LABELS)
        """The views last announced to followers. The next patch is computed from them."""
        self._advances: list[Advance[Table]] = []
        self._holding: asyncio.Task[None] | None = None
        self.update: UpdateFrame | None = None
        """Set only while the followers are being called, and only if the update's records are in memory."""
        context.tables.cache.listeners[self.stream.name] = self._on_advance
        # This lets the append script see when only this node listens, and skip publishing.
        context.pubsub.listen(context.writer.own_channel(self.stream), lambda _: None)

    def hear(self, message: bytes | None) -> None:
        context = self._context
        if message and message.startswith(context.writer.origin):
            return
        # A commit is announced before any replica has it. If replicas must confirm it, read it from Redis.
        trusted = message if context.database.topology.is_durable_at_once(self.stream.shard) else None
        if not (trusted and context.tables.cache.apply(self.stream.id, PublishedCommit.read(trusted))):
            self.refresh()

    def change_to(self, latest: StateAt[Table]) -> None:
        if latest.head != self.latest.head:
            self._on_advance(Advance(latest))

    def close(self) -> None:
        super().close()
        self._stop_holding()
        if self._labelling:
            self._labelling.cancel()
        del self._context.tables.cache.listeners[self.stream.name]
        self._context.pubsub.ignore(self._context.writer.own_channel(self.stream))

    def was_quiet(self) -> bool:
        """True if the table has been quiet since the last sweep. A True resets this, so the next is False."""
        was_quiet, self._is_quiet = self._is_quiet, not self._is_quiet
        return was_quiet

    async def _read_if_possible(self) -> StateAt[Table]:
        """Raises if Redis is down, so that it is tried again soon. Lasting faults wait for the next sweep."""
        with suppress(Damaged, ArchiveUnavailable, UnknownVersion, NotFound):
            return await self._context.tables.read(self.stream.id)
        return self.latest

    def _on_advance(self, advance: Advance[Table]) -> None:
        if _leads_up_to_a_deal(advance):
            if not self._advances:
                self._holding = self._loop.create_task(self._announce_later(), context=contextvars.Context())
        elif self._holding or not self._advances:
            self._stop_holding()
            self._loop.call_soon(self._announce, context=contextvars.Context())
        # If records were missed, the advance carries none, and each socket reads them from the log.
        self._advances.append(
            advance if advance.previous == self.latest.head.hash else Advance(advance.after)
        )
        self.latest, self._is_quiet = advance.after, False

    def _stop_holding(self) -> None:
        if self._holding:
            self._holding.cancel()
            self._holding = None

    async def _announce_later(self) -> None:
        await asyncio.sleep(HOLD_S)
        await self._context.tables.drained(self.stream.id)  # on a busy node, the other reveals may be queued
        self._holding = None
        self._announce()

    def _announce(self) -> None:
        if self.labels.cover(self._announced.table.state, self._advances):
            self._tell_followers(len(self._advances))
        elif self.followers:
            self._labelling = asyncio.create_task(self._look_up_names_first())

    async def _look_up_names_first(self) -> None:
        """Announces the commits so far once their players' names are known, and then any later ones."""
        advances = list(self._advances)
        await self.labels.read(self._announced.table.state, advances)
        self._labelling = None
        self._tell_followers(len(advances))
        if self._advances:
            self._announce()

    def _tell_followers(self, count: int) -> None:
        advances, self._advances = self._advances[:count], self._advances[count:]
        context, people = self._context, self.labels.latest
        if all(advance.records for advance in advances):
            now, key = context.clock.now(self.stream.shard), context.keyring.recent
            self.update = UpdateFrame(self._announced, advances, now, key, people)
        update = self.update
        try:
            self.notify()
        except Exception:  # a game from another package can fail in any way
            log.exception("update_failed", table=self.stream.id)
            self.update = None
            self.notify()
        self.update = None
        self._announced = (
            update.after if update and update.public_patch else Views(advances[-1].after, 0, people)
        )


def _leads_up_to_a_deal(advance: Advance[Table]) -> bool:
    """True for a reveal that leaves others awaited, and for a payout that the next deal follows at once."""
    table = advance.after.state
    if table.status != "waiting":
        return False
    kinds = set(map(type, advance.events))
    if table.lock:
        return EntropyRevealed in kinds
    return GameSettled in kinds and (at := scheduling.next_deal_at(table)) is not None and at <= table.at


def follow(
    context: Context, latest: StateAt[Table], on_change: Callable[[], None]
) -> AbstractContextManager[TableWatch]:
    """A `with` block that yields the table's watch, and calls `on_change` whenever the table changes."""
    channel = TABLES.stream(latest.state.id).key
    return context.watches.follow(channel, partial(TableWatch, context, latest), on_change)


async def sweep(context: Context) -> None:
    """Keeps sending heartbeats at quiet tables, and checks them in case an announcement was lost."""
    async with asyncio.TaskGroup() as checks:
        while True:
            channels = list(context.watches.by_channel)
            for start in range(_SWEEP_SLICES):
                await asyncio.sleep(QUIET_S / 2 / _SWEEP_SLICES)
                some = map(context.watches.by_channel.get, channels[start::_SWEEP_SLICES])
                if quiet := [watch for watch in some if isinstance(watch, TableWatch) and watch.was_quiet()]:
                    for callback in (callback for watch in quiet for callback in watch.on_quiet):
                        callback()
                    checks.create_task(_refresh_if_behind(context, quiet))


async def _refresh_if_behind(context: Context, watches: list[TableWatch]) -> None:
    heads = [(watch.stream, watch.latest.head) for watch in watches]
    for watch in compress(watches, await context.reader.moved_on(heads)):
        if watch.followers:
            watch.refresh()
