"""Keeps one socket up to date with a table: every record, in order, exactly once."""

import asyncio
from functools import cache

from msgspec import UNSET

from engine.messages import Refusal
from engine.table import Table
from events.log.record import GENESIS, Head
from events.redis.connection import Unavailable
from events.store.archive.errors import BadSegment
from services.features.tables import records, story
from services.features.tables.live.commentary import lines_if_any
from services.features.tables.live.frames import Heartbeat, Hello, Update
from services.features.tables.live.subscription import Cursor, Subscription
from services.features.tables.live.update_frame import Wants, receipts_for, view_now
from services.platform.commit.tables import opened_through, pace_if_bulky
from services.platform.context import Context
from services.platform.http.json_io import encode
from services.platform.limits.fair_share import LARGEST_PUSH_BYTES, Job
from services.platform.sockets.socket import Socket

BACKLOG_PAGE = 500
_BACKLOG_PAGE_BYTES = 256 * 1024
_RETRY_S = 0.25

_wants = cache(Wants)


class Subscriber:
    """One socket's sender. It catches the socket up; after that, updates are pushed to its cursor."""

    def __init__(
        self, context: Context, subscription: Subscription, viewer: str | None, socket: Socket, hello: Hello
    ) -> None:
        self._context = context
        self._subscription = subscription
        self._socket = socket
        self._cursor = Cursor(
            viewer,
            _wants(hello.records, hello.story, hello.patches, hello.receipts),
            subscription.latest.head,
            socket.push,
        )

    @property
    def table(self) -> Table:
        return self._subscription.latest.state

    async def begin(self, hello: Hello) -> None:
        """Sends the first update, from where the client says that it is."""
        if hello.after is not None:
            self._cursor.head = await self._head_at(hello.after)
            if hello.hash not in (None, self._cursor.head.hash):
                raise _diverged(hello.after)
        await pace_if_bulky(self._subscription.latest.state)
        await self._send_page()

    async def follow(self, wakeup: asyncio.Event) -> None:
        """Sends any update or heartbeat that couldn't be pushed, until cancelled."""
        subscription = self._subscription
        while True:
            wakeup.clear()
            if self._cursor.head != subscription.latest.head:
                await self._socket.drained()
                with Job(self._socket.share) as job:
                    await pace_if_bulky(subscription.latest.state)
                    await job.take_turn()
                    await self._catch_up()
            elif self._cursor.owes_heartbeat:
                self._cursor.owes_heartbeat = False
                await self.send_heartbeat()
            else:
                subscription.waiters[wakeup] = self._cursor
                try:
                    await wakeup.wait()
                finally:
                    subscription.waiters[wakeup] = None

    async def send_heartbeat(self) -> None:
        await self._socket.send(encode(Heartbeat(self._cursor.head.seq, self._now())))

    async def _catch_up(self) -> None:
        cursor, subscription = self._cursor, self._subscription
        if update := subscription.update_from(cursor.head, self._now(), self._context.keyring.recent):
            frame, cursor.head = update.encoded_for(cursor.viewer, cursor.wants), subscription.latest.head
            del update  # it has everyone's frames, and this socket may be slow
            return await self._send(frame)
        try:
            if await self._head_at(self._cursor.head.seq) != self._cursor.head:
                raise _diverged(self._cursor.head.seq)
            await self._send_page()
        except BadSegment:
            raise  # waiting won't mend it
        except Unavailable:
            await asyncio.sleep(_RETRY_S)
        return None

    async def _send_page(self) -> None:
        context, cursor, latest = self._context, self._cursor, self._subscription.latest
        if latest.head.seq < cursor.head.seq:
            latest = await context.tables.read(latest.state.id)
        table_id, viewer, opened = latest.state.id, cursor.viewer, opened_through(latest.state)
        first, last = cursor.head.seq + 1, min(latest.head.seq, cursor.head.seq + BACKLOG_PAGE)
        wants, stream = cursor.wants, self._subscription.stream
        page, told, head = [], [], latest.head
        if wants.records or wants.story or wants.receipts:
            page = await records.stored_page(context, stream, first, last, _BACKLOG_PAGE_BYTES)
            head = page[-1].public.head if page else cursor.head
        if page and wants.story:
            told = await story.of_page(context, table_id, page, story.as_it_happened(viewer), lines_if_any)
        signed = receipts_for(table_id, page, context.keyring.recent) if wants.receipts else []
        more = head != latest.head
        after = await context.tables.at(table_id, head.seq) if more else latest
        update = Update(
            records=[stored.shown_to(viewer, opened) for stored in page] if wants.records else UNSET,
            story=told if wants.story else UNSET,
            receipts=signed or UNSET,
            view=view_now(after, viewer, self._now()),
            more=more,
        )
        cursor.head = head
        await self._send(encode(update))

    async def _send(self, update: bytes) -> None:
        await self._socket.send(update)
        if len(update) > LARGEST_PUSH_BYTES:
            await self._socket.drained()  # till then this job keeps its place, which bounds the memory

    async def _head_at(self, seq: int) -> Head:
        if seq == 0:
            return GENESIS
        stored = await self._context.reader.record(self._subscription.stream, seq)
        if stored is None:
            raise _diverged(seq)
        return stored.public.head

    def _now(self) -> int:
        return self._context.clock.now(self._subscription.stream.shard)


def _diverged(seq: int) -> Refusal:
    return Refusal("history_diverged", f"This table's log doesn't hold the record {seq} that you know.")
