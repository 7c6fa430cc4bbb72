"""Documents: small JSON values that aren't facts of a game, and so can be changed and erased."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from secrets import token_bytes
from typing import Generic, TypeVar

from msgspec import json

from events.redis import scripts
from events.redis.connection import Argument, Connection, Unavailable
from events.redis.database import Database
from events.redis.keys import Key
from events.store.pacing import Mutex

Value = TypeVar("Value")

_ATTEMPTS = 50
_LOCK_LASTS_MS = 10_000
_LOCKED_WORK_S = 5  # including the wait for the lock, so that the work ends well before the lock expires
_LOCK_RETRY_S = 0.01


@dataclass(frozen=True)
class Document(Generic[Value]):
    """One value in Redis. It reads as `empty` until it is written, and again once it has expired."""

    database: Database
    key: Key
    type: type[Value]
    empty: Value
    lasts_ms: int = 0
    """How long after its last change it expires. With 0, it never does."""
    channel: str = ""
    """The channel on which each change is announced, if any."""
    field: str = ""
    """If set, the key is a hash of documents, and this one is in that field."""
    lane: str = ""
    """The lane of due work in which `due_at` schedules it."""
    due_at: Callable[[Value], int | None] = lambda value: None
    """When a worker must next look at a value, if ever. It is stored in the same step as the value."""

    async def read(self) -> Value:
        return self._decoded(await self._stored())

    async def update(self, change: Callable[[Value], Value]) -> Value:
        """Atomically replaces the value with `change(value)`, and returns that.

        `change` is called again if another process wrote first. If it raises, nothing is stored. Just as a
        connection fails, another process's identical change can be taken for this one.
        """
        [value] = await update_together([self], lambda values: [change(values[0])])
        return value

    async def reschedule(self) -> None:
        """Sets the due time from the stored value, unless a newer value sets its own first."""
        stored = await self._stored()
        await self._swap([self.field, stored, stored], self.due_at(self._decoded(stored)))

    async def _stored(self) -> bytes:
        command = ("HGET", self.key.text, self.field) if self.field else ("GET", self.key.text)
        return await self.database.call(self.key.shard, *command) or b""

    def _decoded(self, stored: bytes) -> Value:
        return json.decode(stored, type=self.type) if stored else self.empty

    def _encoded(self, value: Value) -> bytes:
        return b"" if value == self.empty else json.encode(value)

    async def _swap(self, changes: Sequence[Argument], due_at: int | None = None) -> bool:
        shard, key = self.key
        keys = [key, shard.due(self.lane)] if self.lane else [key]
        args = self.lasts_ms, self.channel, key.removeprefix(shard.prefix), due_at or "", *changes
        drops = Connection.drops
        reply: bytes = await self.database.run(shard, scripts.SWAP, keys, args)
        # Finding our own value is a success only if we may have sent the script twice.
        return reply == b"swapped" or (reply == b"same" and Connection.drops != drops)


async def update_together(
    documents: Sequence[Document[Value]], change: Callable[[list[Value]], list[Value]]
) -> list[Value]:
    """Like `Document.update`, for documents that are fields of one hash. All change, or none does."""
    first = documents[0]
    for _ in range(_ATTEMPTS):
        stored = [await document._stored() for document in documents]
        values = change(list(map(first._decoded, stored)))
        wanted = list(map(first._encoded, values))
        changes = zip((document.field for document in documents), stored, wanted, strict=True)
        if wanted == stored or await first._swap(
            [part for one in changes for part in one], first.due_at(values[0])
        ):
            return values
    raise Unavailable("too many changes came at once")


@asynccontextmanager
async def locked(database: Database, key: Key) -> AsyncIterator[None]:
    """Keeps every other process out of a short block. Raises `Unavailable` if the block takes too long."""
    lock, holder = Document(database, key, bytes, b"", _LOCK_LASTS_MS), token_bytes(16)
    try:
        async with asyncio.timeout(_LOCKED_WORK_S), Mutex():  # holding a `Mutex` turns pacing off
            while not await lock._swap(["", b"", holder]):  # noqa: ASYNC110
                await asyncio.sleep(_LOCK_RETRY_S)
            yield
    except TimeoutError:
        raise Unavailable("work under a lock took too long") from None
    finally:
        with suppress(Unavailable):  # if the release fails, the lock expires by itself
            await lock._swap(["", holder, b""])
