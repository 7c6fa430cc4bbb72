"""The tables that someone on this node is watching, and the pushing of their updates.

Nothing is queued for a subscriber. Each keeps its own place in the log, so a slow one only falls behind.
"""

import asyncio
import contextvars
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import compress

import structlog

from engine.messages import UnknownVersion
from engine.table import Table
from events.redis.connection import Unavailable
from events.store.feed import Announcement
from services.features.tables.live.subscription import PendingFrame, Subscription
from services.platform.commit.committer import Advance
from services.platform.commit.loading import NotFound
from services.platform.commit.stream_type import StateAt
from services.platform.context import Context

QUIET_S = 10.0
_SWEEP_SLICES = 50  # so that ten thousand quiet tables aren't all woken in the same instant

log = structlog.get_logger()


class Subscriptions:
    """This node's subscriptions, one for each watched table."""

    def __init__(self, context: Context) -> None:
        self.closing = False
        self._context = context
        self._by_table: dict[str, Subscription] = {}
        self._changed: dict[Subscription, None] = {}
        context.tables.on_advance = self._on_advance

    @contextmanager
    def watch(self, latest: StateAt[Table]) -> Iterator[tuple[Subscription, asyncio.Event]]:
        """The table's subscription, and a wakeup that is set whenever it may have changed."""
        subscription, wakeup = self._subscribe(latest), asyncio.Event()
        subscription.waiters[wakeup] = None
        try:
            yield subscription, wakeup
        finally:
            del subscription.waiters[wakeup]
            self._unsubscribe_if_unused(subscription)

    @contextmanager
    def observe(self, latest: StateAt[Table], on_change: Callable[[], None]) -> Iterator[Subscription]:
        """The table's subscription. `on_change` is called within each commit, so it must be quick."""
        subscription = self._subscribe(latest)
        subscription.observers.add(on_change)
        try:
            yield subscription
        finally:
            subscription.observers.remove(on_change)
            self._unsubscribe_if_unused(subscription)

    async def sweep(self) -> None:
        """Prompts heartbeats at quiet tables, and checks their streams in case an announcement was lost."""
        checks: set[asyncio.Task[None]] = set()
        while True:
            ids = list(self._by_table)
            for start in range(_SWEEP_SLICES):
                await asyncio.sleep(QUIET_S / 2 / _SWEEP_SLICES)
                some = filter(None, map(self._by_table.get, ids[start::_SWEEP_SLICES]))
                if quiet := [subscription for subscription in some if subscription.sweep()]:
                    for subscription in quiet:
                        subscription.send_heartbeats(self._context.clock.now(subscription.stream.shard))
                    check = asyncio.create_task(self._check(quiet))
                    checks.add(check)
                    check.add_done_callback(checks.discard)

    def close(self) -> None:
        """Ends every long poll."""
        self.closing = True
        for subscription in self._by_table.values():
            subscription.wake_all()

    def _subscribe(self, latest: StateAt[Table]) -> Subscription:
        table_id = latest.state.id
        if (subscription := self._by_table.get(table_id)) is None:
            subscription = self._by_table[table_id] = Subscription(latest)
            self._context.feed.listen(subscription.stream.key, partial(self._on_message, table_id))
            self._context.feed.listen(self._context.writer.own_channel(subscription.stream), _ignore)
        return subscription

    def _unsubscribe_if_unused(self, subscription: Subscription) -> None:
        if not (subscription.waiters or subscription.observers):
            del self._by_table[subscription.stream.id]
            self._context.feed.ignore(self._context.writer.own_channel(subscription.stream))
            self._context.feed.ignore(subscription.stream.key)

    async def _check(self, quiet: list[Subscription]) -> None:
        """Refreshes the subscriptions whose streams have moved on. Nearly always none has."""
        heads = [(one.stream, one.latest.head) for one in quiet]
        for subscription in compress(quiet, await self._context.reader.moved_on(heads)):
            self._refresh(subscription)

    def _on_advance(self, table_id: str, advance: Advance[Table]) -> None:
        if subscription := self._by_table.get(table_id):
            subscription.advance(advance)
            if not self._changed:
                asyncio.get_running_loop().call_soon(self._push, context=contextvars.Context())
            self._changed[subscription] = None

    def _push(self) -> None:
        """Sends one turn of the event loop's updates: all the encoding, and then all the system calls.

        Each runs faster for not being interleaved with the other, and commits that came together go as one.
        """
        changed, self._changed = self._changed, {}
        clock, key = self._context.clock, self._context.keyring.recent
        pending: list[PendingFrame] = []
        for subscription in changed:
            try:
                pending += subscription.pending_frames(clock.now(subscription.stream.shard), key)
            except Exception:  # one table's fault must not silence the rest
                log.exception("news_failed", table=subscription.latest.state.id)
                subscription.wake_all()
        for cursor, frame, head, wakeup in pending:
            if cursor.write_now(frame):
                cursor.head = head
            else:
                wakeup.set()
        for subscription in changed:
            subscription.forget_if_delivered()

    def _on_message(self, table_id: str, message: bytes | None) -> None:
        if message and message.startswith(self._context.writer.origin):
            return
        # A commit is announced before any replica has it. Where they must confirm it, only a read will do.
        shard = self._by_table[table_id].stream.shard
        trusted = message if self._context.database.topology.is_durable_at_once(shard) else None
        if not (trusted and self._context.tables.apply(table_id, Announcement.read(trusted))):
            self._refresh(self._by_table[table_id])

    def _refresh(self, subscription: Subscription) -> None:
        table_id = subscription.latest.state.id

        async def until_fresh() -> None:
            try:
                while subscription.stale:
                    subscription.stale = False
                    with suppress(Unavailable, UnknownVersion, NotFound):  # the next sweep tries again
                        latest = await self._context.tables.read(table_id)
                        if latest.head != subscription.latest.head:
                            self._on_advance(table_id, Advance(latest))
            finally:
                subscription.refreshing = None

        subscription.stale = True
        subscription.refreshing = subscription.refreshing or asyncio.create_task(until_fresh())


def _ignore(_: bytes | None) -> None:
    """No-op listener. Subscribing lets the append script skip publishing when only this node listens."""
