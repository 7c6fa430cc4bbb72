"""Things that many sockets follow, such as a table's chat. A node reads each change once, for all."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import Context as TaskContext
from functools import partial
from typing import Generic, TypeVar

import structlog

from events.redis.connection import Unavailable
from events.store.feed import Feed

Value = TypeVar("Value")

_REST_S = 0.25  # after each read, so that a flood of changes is few reads

log = structlog.get_logger()


class SharedRead(Generic[Value]):
    def __init__(self, read: Callable[[], Awaitable[Value]]) -> None:
        self.latest: Value | None = None
        self.wakeups: set[asyncio.Event] = set()
        self._is_stale = asyncio.Event()
        self._is_stale.set()
        self.reading = asyncio.create_task(self._keep_reading(read), context=TaskContext())

    def hear(self, _: bytes | None) -> None:
        self._is_stale.set()

    async def _keep_reading(self, read: Callable[[], Awaitable[Value]]) -> None:
        while True:
            await self._is_stale.wait()
            self._is_stale.clear()
            try:
                self.latest = await read()
            except Unavailable:
                self._is_stale.set()
            except Exception:  # its followers have other things to be told
                log.exception("shared_read_failed")
            else:
                for wakeup in self.wakeups:
                    wakeup.set()
            await asyncio.sleep(_REST_S)


class SharedReads(Generic[Value]):
    """Those of one kind that someone on this node follows, by id."""

    def __init__(
        self, feed: Feed, channel: Callable[[str], str], read: Callable[[str], Awaitable[Value]]
    ) -> None:
        self._feed, self._channel, self._read = feed, channel, read
        self._by_id: dict[str, SharedRead[Value]] = {}

    @contextmanager
    def follow(
        self, id: str, wakeup: asyncio.Event, first: Value | None = None
    ) -> Iterator[SharedRead[Value]]:
        """`wakeup` is set whenever there is a new `latest`. Until there is one, `first` stands in."""
        if (shared := self._by_id.get(id)) is None:
            shared = self._by_id[id] = SharedRead(partial(self._read, id))
            self._feed.listen(self._channel(id), shared.hear)
        shared.latest = shared.latest or first
        shared.wakeups.add(wakeup)
        try:
            yield shared
        finally:
            shared.wakeups.remove(wakeup)
            if not shared.wakeups:
                del self._by_id[id]
                self._feed.ignore(self._channel(id))
                shared.reading.cancel()
