"""Keeps one socket up to date with a table: every record, in order, exactly once."""

import asyncio

from engine.messages import Refusal
from events.log.record import GENESIS, Head
from events.redis.connection import Unavailable
from events.store.archive.errors import BadSegment
from services.api.http.fair_share import LARGEST_PUSH_BYTES, Job
from services.api.http.json_io import encode
from services.api.live.frames import Heartbeat, Hello, Update
from services.api.live.socket import Socket
from services.api.live.subscription import Cursor, Subscription
from services.api.live.update_frame import UpdateFrame, view_now
from services.commit.tables import TABLES, pace_if_bulky
from services.context import Context
from services.projections import records

BACKLOG_PAGE = 500
_BACKLOG_PAGE_BYTES = 256 * 1024
_RETRY_S = 0.25


class Subscriber:
    """One socket's sender. It catches the socket up; after that, updates are pushed to its cursor."""

    def __init__(
        self, context: Context, subscription: Subscription, viewer: str | None, socket: Socket
    ) -> None:
        self._context = context
        self._subscription = subscription
        self._socket = socket
        self._cursor = Cursor(viewer, subscription.latest.head, socket.push)

    async def begin(self, hello: Hello) -> None:
        """Sends the first update, from where the client says that it is."""
        if hello.after is not None:
            self._cursor.head = await self._head_at(hello.after)
            if hello.hash not in (None, self._cursor.head.hash):
                raise _diverged(hello.after)
        await pace_if_bulky(self._subscription.latest.state)
        await self._send_page()

    async def follow(self, wakeup: asyncio.Event) -> None:
        """Sends heartbeats, and any update that couldn't be pushed, until cancelled."""
        subscription, heartbeats = self._subscription, self._subscription.heartbeats
        while True:
            wakeup.clear()
            if self._cursor.head != subscription.latest.head:
                await self._socket.drained()
                with Job(self._socket.share) as job:
                    await pace_if_bulky(subscription.latest.state)
                    await job.take_turn()
                    await self._catch_up()
            elif heartbeats != subscription.heartbeats:
                heartbeats = subscription.heartbeats
                await self._socket.send(encode(Heartbeat(self._cursor.head.seq, self._now())))
            else:
                subscription.waiters[wakeup] = self._cursor
                try:
                    await wakeup.wait()
                finally:
                    subscription.waiters[wakeup] = None

    async def _catch_up(self) -> None:
        recent, latest = self._subscription.since(self._cursor.head), self._subscription.latest
        if recent is not None:
            self._cursor.head = latest.head
            return await self._send(UpdateFrame(recent, latest, self._now()).encoded_for(self._cursor.viewer))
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
        page = await records.page(
            context, latest, cursor.viewer, cursor.head.seq, BACKLOG_PAGE, _BACKLOG_PAGE_BYTES
        )
        head = page[-1].head if page else cursor.head
        more = head != latest.head
        after = await context.tables.at(latest.state.id, head.seq) if more else latest
        cursor.head = head
        await self._send(encode(Update(page, view_now(after, cursor.viewer, self._now()), more)))

    async def _send(self, update: bytes) -> None:
        await self._socket.send(update)
        if len(update) > LARGEST_PUSH_BYTES:
            await self._socket.drained()  # till then this job keeps its place, which bounds the memory

    async def _head_at(self, seq: int) -> Head:
        if seq == 0:
            return GENESIS
        stored = await self._context.reader.record(TABLES.stream(self._subscription.latest.state.id), seq)
        if stored is None:
            raise _diverged(seq)
        return stored.public.head

    def _now(self) -> int:
        return self._context.clock.now(self._subscription.shard)


def _diverged(seq: int) -> Refusal:
    return Refusal("history_diverged", f"This table's log doesn't hold the record {seq} that you know.")
