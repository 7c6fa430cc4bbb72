"""Keeps one socket up to date with a table: every record, in order, exactly once."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

from msgspec import UNSET

from engine.messages import Refusal
from engine.table import Table
from events.log.record import GENESIS, Head
from events.redis.connection import Unavailable
from events.store.archive.errors import BadSegment
from services.features.tables import story
from services.features.tables.live import table_watch
from services.features.tables.live.commentary import lines_if_any
from services.features.tables.live.frames import Hello, Update
from services.features.tables.live.table_watch import TableWatch
from services.features.tables.live.update_frame import Wants, receipts_for
from services.features.tables.views import current_view
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import opened_through
from services.platform.context import Context
from services.platform.http.json_io import encode
from services.platform.limits.fair_share import LARGEST_PUSH_BYTES, Job
from services.platform.sockets.socket import Heartbeat, Socket

BACKLOG_PAGE = 500
_BACKLOG_PAGE_BYTES = 256 * 1024
_MOST_UNSENT_BYTES = 32 * 1024  # past this, a slow socket falls behind, and later reads the log
_RETRY_S = 0.25

_wants = cache(Wants)


class Subscriber:
    """One socket's position in a table's log. Every frame goes through `_send`, which alone advances it."""

    watch: TableWatch

    def __init__(self, context: Context, viewer: str | None, socket: Socket, hello: Hello) -> None:
        self._context, self._viewer, self._socket = context, viewer, socket
        self._wants = _wants(hello.records, hello.story, hello.details, hello.patches, hello.receipts)
        self._head = GENESIS
        self._unsent: list[bytes] = []
        self._reply = b""
        self._is_reading_log = True
        self._renames_heard = self._renames_sent = 0
        self._wakeup = asyncio.Event()

    @contextmanager
    def following(self, latest: StateAt[Table]) -> Iterator[TableWatch]:
        with table_watch.follow(self._context, latest, self._on_change) as self.watch:
            self.watch.on_quiet.add(self.send_heartbeat)
            try:
                yield self.watch
            finally:
                self.watch.on_quiet.remove(self.send_heartbeat)

    async def begin(self, hello: Hello) -> None:
        """Sends the first update, from where the client says that it is."""
        head = self.watch.latest.head if hello.after is None else await self._head_at(hello.after)
        if hello.hash not in (None, head.hash):
            raise _diverged(head.seq)
        await self._send_page_after(head)

    async def run(self) -> None:
        """Writes the frames that couldn't go at once, and catches up when behind, until cancelled."""
        while True:
            self._wakeup.clear()
            if not (self._unsent or self._is_behind()):
                await self._wakeup.wait()
                continue
            await self._socket.drained()
            with Job(self._socket.quota.share) as job:
                await job.take_slice()
                if self._unsent:
                    await self._flush()
                elif self._is_behind():
                    await self._catch_up(job)

    async def reply_after_update(self, frame: bytes) -> None:
        """Sends the reply to a command. If its update goes out at once, the two share one write."""
        self._reply = frame
        await asyncio.sleep(0)
        if self._reply:
            self._reply = b""
            await self._socket.send(frame)

    def resend_view(self) -> None:
        """Sends an update that is marked `renamed`, even if there is no new record."""
        self._renames_heard += 1
        self._wakeup.set()

    def _is_behind(self) -> bool:
        return self._head != self.watch.latest.head or self._renames_sent != self._renames_heard

    def send_heartbeat(self) -> None:
        """A node that can't reach the table stays silent, so that the client moves on to one that can."""
        clock, shard = self._context.clock, self.watch.stream.shard
        if self._has_room() and not clock.has_lost_touch(shard):
            self._send(encode(Heartbeat(self._head.seq, clock.now(shard))), self._head)

    def _on_change(self) -> None:
        if (
            (update := self.watch.update)
            and update.before.table.head.hash == self._head.hash
            and self._has_room()
        ):
            self._send(update.encoded_for(self._viewer, self._wants), update.after.table.head)
        else:
            self._wakeup.set()

    def _has_room(self) -> bool:
        return not (
            self._is_reading_log or (self._unsent and sum(map(len, self._unsent)) > _MOST_UNSENT_BYTES)
        )

    def _send(self, frame: bytes, head: Head) -> None:
        self._head = head
        if self._unsent or not self._socket.push(frame, self._reply):
            self._unsent.append(frame)
            self._wakeup.set()
        else:
            self._reply = b""

    async def _flush(self) -> None:
        while self._unsent:
            await self._socket.send(self._unsent[0])
            if len(self._unsent.pop(0)) > LARGEST_PUSH_BYTES:
                await self._socket.drained()  # hold the job's slot until the frame is sent, to bound memory

    async def _catch_up(self, job: Job) -> None:
        self._is_reading_log = True
        try:
            await job.pace()
            if await self._head_at(self._head.seq) != self._head:
                raise _diverged(self._head.seq)
            await self._send_page_after(self._head)
        except BadSegment:
            raise  # retrying won't help
        except Unavailable:
            self._is_reading_log = False
            await asyncio.sleep(_RETRY_S)

    async def _send_page_after(self, previous: Head) -> None:
        """Sends the next records from the log, with the view after the last of them."""
        context, viewer, wants, latest = self._context, self._viewer, self._wants, self.watch.latest
        stream, renames = self.watch.stream, self._renames_heard
        if latest.head.seq < previous.seq:
            latest = await context.tables.read(stream.id)
        page, told, head = [], [], latest.head
        if wants.records or wants.story or wants.receipts:
            last = min(latest.head.seq, previous.seq + BACKLOG_PAGE)
            page = await context.reader.page(stream, previous.seq + 1, last, _BACKLOG_PAGE_BYTES)
            head = page[-1].public.head if page else previous
        if page and wants.story:
            teller = partial(lines_if_any, wants.details)
            told = await story.of_page(context, stream.id, page, story.as_it_happened(viewer), teller)
        more, opened = head != latest.head, opened_through(latest.state)
        update = Update(
            records=[stored.shown_to(viewer, opened) for stored in page] if wants.records else UNSET,
            story=told if wants.story else UNSET,
            receipts=(wants.receipts and receipts_for(stream.id, page, context.keyring.recent)) or UNSET,
            view=await current_view(
                context, await context.tables.at(stream.id, head.seq) if more else latest, viewer
            ),
            more=more,
            renamed=renames != self._renames_sent or UNSET,
        )
        self._renames_sent = renames
        self._send(encode(update), head)
        self._is_reading_log = False
        await self._flush()

    async def _head_at(self, seq: int) -> Head:
        if seq == 0:
            return GENESIS
        if (stored := await self._context.reader.record(self.watch.stream, seq)) is None:
            raise _diverged(seq)
        return stored.public.head


def _diverged(seq: int) -> Refusal:
    return Refusal("history_diverged", f"This table's log doesn't hold the record {seq} that you know.")
