"""The kinds of due work that a feature can declare. Each may run late or twice, so it must be repeatable."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic

from msgspec.structs import replace

from engine.messages import Lane
from events.redis.connection import Unavailable
from events.redis.keys import Shard
from events.store import due
from events.store.documents import Document
from events.store.due import Lease
from events.store.writer import Derived
from services.platform.commit.stream_type import State, StateAt, StreamType
from services.platform.context import Context

IDLE_EVERY_MS = 30_000

_RENEW_EVERY_MS = due.LEASE_MS // 2


class NotYet(Exception):
    """Raised by a stream's handler to put its work off for `wait_ms`."""

    def __init__(self, wait_ms: int) -> None:
        self.wait_ms = wait_ms


@dataclass(frozen=True)
class StreamWork(Generic[State]):
    """Calls `handle` with a stream's latest state, when the engine's `due` has work for it in `lane`.

    Several features may share a lane. All their handlers are then called, so each checks for its own work.
    """

    type: StreamType[State]
    lane: Lane
    handle: Callable[[Context, StateAt[State]], Awaitable[None]]

    @property
    def kind(self) -> str:
        return self.type.name

    def followed_by(self, other: "StreamWork[State]") -> "StreamWork[State]":
        """One piece of work with both handlers, so that the stream keeps its lease until both are done."""

        async def both(context: Context, found: StateAt[State]) -> None:
            await self.handle(context, found)
            await other.handle(context, found)

        return StreamWork(self.type, self.lane, both)

    async def run(self, context: Context, lease: Lease, id: str) -> None:
        stream = self.type.stream(id)
        committer = context.committer(stream)
        found = await committer.read(id)
        try:
            await self.handle(context, found)
        except NotYet as later:
            due_at = self.type.due_times(found.state)[self.lane]
            due_at = due_at and max(due_at, context.clock.now(stream.shard) + later.wait_ms)
            await context.writer.rederive(stream, found.head, Derived({self.lane: due_at}))
        else:
            await committer.reschedule(id, found)


@dataclass(frozen=True)
class DocumentWork:
    """Calls `handle` with a document's id at its `due_at`. The document's key must be named `KIND:ID`."""

    kind: str
    lane: Lane
    document: Callable[[Context, str], Document[Any]]
    handle: Callable[[Context, str], Awaitable[object]]

    async def run(self, context: Context, lease: Lease, id: str) -> None:
        await self.handle(context, id)
        await self.document(context, id).reschedule()


@dataclass(frozen=True)
class Routine:
    """Calls `handle` regularly, in one worker at a time. Its own lane keeps it from delaying others."""

    lane: str
    shard: Shard
    """Where its due time is kept. Choose a shard that the work needs anyway."""
    every_ms: int
    handle: Callable[[Context], Awaitable[bool | None]]
    woken_by: Sequence[str] = ()
    """With these channels it runs only after a message, while `handle` returns True, and now and then."""
    kind: str = "routine"

    async def run(self, context: Context, lease: Lease, id: str) -> None:
        handling = asyncio.ensure_future(self.handle(context))
        try:
            while not (await asyncio.wait([handling], timeout=_RENEW_EVERY_MS / 1000))[0]:
                with suppress(Unavailable):  # then another worker may start too, which does no harm
                    await due.postpone(context.database, lease, _RENEW_EVERY_MS)
                    lease = replace(lease, ends_at=lease.ends_at + _RENEW_EVERY_MS)
            is_idle = not handling.result() and self.woken_by
        finally:
            handling.cancel()
        wait_ms = IDLE_EVERY_MS if is_idle else self.every_ms
        await due.release(context.database, lease, lease.ends_at - due.LEASE_MS + wait_ms)


Work = StreamWork[Any] | DocumentWork | Routine
