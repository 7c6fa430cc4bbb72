"""Keeps one socket up to date with a table: every record, in order, exactly once."""

import asyncio
from collections.abc import Awaitable, Callable

from engine.messages import Refusal
from events.link import Unavailable
from events.record import GENESIS, Head
from services import archive
from services.api.frames import Heartbeat, Hello, Update
from services.api.news import News
from services.api.node import Node
from services.api.rooms import Reader, Room
from services.api.sockets import WriteNow
from services.api.wire import encode
from services.journal.tables import TABLES

BACKLOG_PAGE = 500
_RETRY_S = 0.25


class Follower:
    def __init__(
        self,
        node: Node,
        room: Room,
        viewer: str | None,
        send: Callable[[bytes], Awaitable[None]],
        write_now: WriteNow,
    ) -> None:
        self._node = node
        self._room = room
        self._send = send
        self._reader = Reader(viewer, room.latest.head, write_now)

    async def begin(self, hello: Hello) -> None:
        if hello.after is not None:
            self._reader.head = await self._head_at(hello.after)
            if hello.hash not in (None, self._reader.head.hash):
                raise _diverged(hello.after)
        await self._send_page()

    async def follow(self, bell: asyncio.Event) -> None:
        room, nudges = self._room, self._room.nudges
        while True:
            bell.clear()
            if self._reader.head != room.latest.head:
                await self._send_news()
            elif nudges != room.nudges:
                nudges = room.nudges
                await self._send(
                    encode(Heartbeat(self._reader.head.seq, self._node.house.pulse.now(room.shard)))
                )
            else:
                room.bells[bell] = self._reader
                try:
                    await bell.wait()
                finally:
                    room.bells[bell] = None

    async def _send_news(self) -> None:
        records = self._room.since(self._reader.head)
        if records is not None:
            self._reader.head = self._room.latest.head
            news = News(records, self._room.latest, self._node.house.pulse.now(self._room.shard))
            return await self._send(news.update_for(self._reader.viewer))
        try:
            if await self._head_at(self._reader.head.seq) != self._reader.head:
                raise _diverged(self._reader.head.seq)
            await self._send_page()
        except Unavailable:
            await asyncio.sleep(_RETRY_S)
        return None

    async def _send_page(self) -> None:
        house, latest = self._node.house, self._room.latest
        if latest.head.seq < self._reader.head.seq:
            latest = await house.tables.read(latest.state.id)
        records = await archive.records(
            house, latest, self._reader.viewer, self._reader.head.seq, BACKLOG_PAGE
        )
        head = records[-1].head if records else self._reader.head
        more = head != latest.head
        folded = await house.tables.at(latest.state.id, head.seq) if more else latest
        self._reader.head = head
        await self._send(encode(Update(records, self._node.view(folded, self._reader.viewer), more)))

    async def _head_at(self, seq: int) -> Head:
        if seq == 0:
            return GENESIS
        kept = await self._node.house.store.record(TABLES.stream(self._room.latest.state.id), seq)
        if kept is None:
            raise _diverged(seq)
        return kept.public.head


def _diverged(seq: int) -> Refusal:
    return Refusal("history_diverged", f"This table's log doesn't hold the record {seq} that you know.")
