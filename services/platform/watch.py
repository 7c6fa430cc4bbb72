"""Following a change. All the sockets on a node that follow one thing, such as a table, share one watch."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import structlog

from events.redis.connection import Unavailable
from events.store.pubsub import PubSub

Value = TypeVar("Value")
AnyWatch = TypeVar("AnyWatch", bound="Watch[Any]")

_RETRY_S = 0.5

log = structlog.get_logger()


class Watch(Generic[Value]):
    """The `latest` value of something, which is read again whenever a change is announced on its channel."""

    rest_s = 0.25
    """The pause after each read, so that a flood of changes causes few reads."""

    def __init__(self, latest: Value, read: Callable[[], Awaitable[Value]]) -> None:
        self.latest = latest
        self.followers: set[Callable[[], None]] = set()
        """Callbacks for each change. They must be quick."""
        self._read = read
        self._is_stale = False
        self._reading: asyncio.Task[None] | None = None

    def hear(self, message: bytes | None) -> None:
        """Handles a message on the channel. None means that messages may have been missed."""
        self.refresh()

    def refresh(self) -> None:
        self._is_stale = True
        if not self._reading:
            self._reading = asyncio.create_task(self._read_until_fresh(), context=contextvars.Context())

    def change_to(self, latest: Value) -> None:
        self.latest = latest
        self.notify()

    def notify(self) -> None:
        for follower in self.followers:
            follower()

    def close(self) -> None:
        """Called when the last follower has gone."""
        if self._reading:
            self._reading.cancel()
        # Break reference cycles, since a node seldom runs the garbage collector.
        del self._read, self._reading

    async def _read_until_fresh(self) -> None:
        while self._is_stale:
            self._is_stale = False
            try:
                self.change_to(await self._read())
            except Unavailable:
                self._is_stale = True
                await asyncio.sleep(_RETRY_S)
            # Log the failure but keep the followers' sockets open, since they carry other frames too.
            except Exception:
                log.exception("watch_failed")
            await asyncio.sleep(self.rest_s)
        self._reading = None


class Watches:
    """A node's watches, by channel. Each lasts for as long as it has a follower."""

    def __init__(self, pubsub: PubSub) -> None:
        self.by_channel: dict[str, Watch[Any]] = {}
        self.is_closing = False
        self._pubsub = pubsub

    @contextmanager
    def follow(
        self, channel: str, make: Callable[[], AnyWatch], on_change: Callable[[], None]
    ) -> Iterator[AnyWatch]:
        """Yields the channel's watch, which `make` creates if need be. Each change calls `on_change`."""
        watch: Any = self.by_channel.get(channel)
        if watch is None:
            watch = self.by_channel[channel] = make()
            self._pubsub.listen(channel, watch.hear)
        watch.followers.add(on_change)
        try:
            yield watch
        finally:
            watch.followers.remove(on_change)
            if not watch.followers:
                del self.by_channel[channel]
                self._pubsub.ignore(channel)
                watch.close()

    def close(self) -> None:
        """Tells every follower that the node is stopping, so that long polls can end."""
        self.is_closing = True
        for watch in self.by_channel.values():
            watch.notify()
