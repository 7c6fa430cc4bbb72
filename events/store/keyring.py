"""The keys that sign receipts. They are no part of any log: backups cover them, and `rebuild` leaves them.

One hash holds the current `secret`, unless the operator supplies it, and a field `public:KID` for each key.
"""

import asyncio
from contextlib import suppress
from functools import lru_cache
from secrets import token_hex
from typing import cast

from events.log.receipt import PublicKey, SigningKey
from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS
from events.store import channels
from events.store.omissions import Omissions
from events.store.pubsub import PubSub

_SHARD = SHARDS[0]
_KEY = _SHARD.signing_keys
_PUBLIC = "public:"
_FRESH_S, _RETRY_S = 10.0, 1.0

_parsed = lru_cache(maxsize=1)(SigningKey)


class Keyring:
    """The key that signs receipts: the operator's `secret`, or else one that all nodes share in Redis."""

    def __init__(self, database: Database, secret: str = "") -> None:
        self._database = database
        self._secret = secret
        self._shared = ""
        self._published: list[PublicKey] = []
        self.recent: SigningKey | None = None
        """The signing key as last read, for callers that can't await. `keep_fresh` keeps it current."""

    async def current(self) -> SigningKey:
        """The key to sign with. Its public half is published first.

        While the keys' shard is down nobody can replace the key, so a node goes on with the one it knows.
        """
        known = self.recent
        with Omissions(self._database, allowed=known is not None):
            known = self.recent = await self._read_current()
        return cast(SigningKey, known)

    async def _read_current(self) -> SigningKey:
        if not self._secret:
            secret = await self._database.call(_SHARD, "HGET", _KEY, "secret")
            # If Redis has lost the key, a node that knows it puts it back.
            self._shared = secret.decode() if secret else await self._offer(self._shared or token_hex(32))
            return _parsed(self._shared)
        key = _parsed(self._secret)
        if not await self._database.call(_SHARD, "HEXISTS", _KEY, _PUBLIC + key.public.kid):
            command = "HSET", _PUBLIC + key.public.kid, key.public.x
            await self._database.run(_SHARD, scripts.EVEN_IF_FULL, [_KEY], command)
        return key

    async def keep_fresh(self, pubsub: PubSub) -> None:
        """Reads the keys when they change. The first read creates or publishes one, for backups to hold."""
        changed = asyncio.Event()
        pubsub.listen(_KEY, lambda _: changed.set())
        while True:
            changed.clear()
            wait_s = _RETRY_S
            with suppress(Unavailable):
                await self.published()
                wait_s = _FRESH_S if pubsub.is_listening(_SHARD) else _RETRY_S
            with suppress(TimeoutError):
                async with asyncio.timeout(wait_s):
                    await changed.wait()

    async def rotate(self) -> SigningKey:
        """Replaces the shared signing key. Every node signs with the new one within a second."""
        secret = await self._offer(token_hex(32), replace=True)
        await channels.announce(self._database, _SHARD, _KEY)
        return _parsed(secret)

    async def published(self) -> list[PublicKey]:
        """The public keys, the current one first. While their shard is down, returns those last read."""
        current = (await self.current()).public
        with Omissions(self._database, allowed=bool(self._published)):
            self._published = await self._read_published(current)
        return self._published

    async def _read_published(self, current: PublicKey) -> list[PublicKey]:
        keys = set()
        async for page in self._database.scan_key(_SHARD, "HSCAN", _KEY, f"{_PUBLIC}*"):
            keys |= {PublicKey(field.decode().removeprefix(_PUBLIC), x.decode()) for field, x in page.items()}
        return [current, *sorted(keys - {current}, key=lambda key: key.kid)]

    async def _offer(self, secret: str, replace: bool = False) -> str:
        """Stores this secret as the shared one, unless there is one to keep. Returns the shared secret."""
        public = SigningKey(secret).public
        args = secret, public.kid, public.x, int(replace)
        shared: bytes = await self._database.run(_SHARD, scripts.SIGNING_KEY, [_KEY], args)
        return shared.decode()
