"""Documents: small JSON values that are no facts of a game, and so can be changed and erased."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from secrets import token_bytes
from typing import Generic, TypeVar

from msgspec import json

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Key

Value = TypeVar("Value")

_ATTEMPTS = 50
_LOCK_LASTS_MS = 10_000
_LOCKED_WORK_S = 5  # with the wait for the lock; well inside its life
_LOCK_RETRY_S = 0.01


@dataclass(frozen=True)
class Document(Generic[Value]):
    """One value in Redis. It is `empty` until it is written, and again `lasts_ms` after the last change."""

    database: Database
    key: Key
    type: type[Value]
    empty: Value
    lasts_ms: int = 0
    """With 0, for ever."""
    channel: str = ""
    """Where each change is announced."""

    async def read(self) -> Value:
        return self._decoded(await self._stored())

    async def update(self, change: Callable[[Value], Value]) -> Value:
        """Atomically stores what `change` makes of the value. It may be called again, or raise."""
        for _ in range(_ATTEMPTS):
            stored = await self._stored()
            value = change(self._decoded(stored))
            wanted = b"" if value == self.empty else json.encode(value)
            if wanted == stored or await _swap(
                self.database, self.key, stored, wanted, self.lasts_ms, self.channel
            ):
                return value
        raise Unavailable("too many changes came at once")

    async def _stored(self) -> bytes:
        return await self.database.call(self.key.shard, "GET", self.key.text) or b""

    def _decoded(self, stored: bytes) -> Value:
        return json.decode(stored, type=self.type) if stored else self.empty


@asynccontextmanager
async def locked(database: Database, key: Key) -> AsyncIterator[None]:
    """Keeps every other process out of a short block. One that takes too long is ended as `Unavailable`."""
    holder = token_bytes(16)
    try:
        async with asyncio.timeout(_LOCKED_WORK_S):
            while not await _swap(database, key, b"", holder, _LOCK_LASTS_MS):  # noqa: ASYNC110
                await asyncio.sleep(_LOCK_RETRY_S)
            yield
    except TimeoutError:
        raise Unavailable("work under a lock took too long") from None
    finally:
        with suppress(Unavailable):  # then it runs out
            await _swap(database, key, holder, b"")


async def _swap(
    database: Database, key: Key, expected: bytes, wanted: bytes, lasts_ms: int = 0, channel: str = ""
) -> bool:
    return bool(
        await database.run(key.shard, scripts.SWAP, [key.text], (expected, wanted, lasts_ms, channel))
    )
