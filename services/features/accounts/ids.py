"""Ids for players and what they make: random ones, or ones that follow from an idempotency key."""

import hmac
from collections.abc import Callable, Iterable
from hashlib import sha256
from secrets import token_hex

from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.redis.keys import Shard, Stream
from events.store.omissions import Omissions
from services.features.accounts import sessions
from services.platform.commit.tables import TABLES
from services.platform.context import Context

_ID_LENGTH = 24  # hex digits: 96 bits, since an unlisted table's id is all that keeps it private
_IDS_TRIED = 400  # enough to find a shard that is up, even if only one is


def private_id(player: Wallet, key: str | None) -> str:
    """An id that nobody else can guess: the same for the same player and key, or random with no key."""
    if key is None or (secret := sessions.private_key(player)) is None:
        return token_hex(_ID_LENGTH // 2)
    return hmac.new(secret.encode(), key.encode(), sha256).hexdigest()[:_ID_LENGTH]


async def new_id(context: Context, player: Wallet, key: str | None, stream: Callable[[str], Stream]) -> str:
    """A new stream's id. A key always gives the same id, even if its shard is down, as it may be in use."""
    return private_id(player, key) if key else await random_id(context, lambda id: [stream(id).shard])


async def new_table_id(context: Context) -> str:
    """A random id for a table, in a shard that is up."""
    return await random_id(context, lambda id: [TABLES.stream(id).shard])


async def random_id(
    context: Context, needs: Callable[[str], Iterable[Shard]], length: int = _ID_LENGTH
) -> str:
    """A random id for which every shard in `needs(id)` is up."""
    down: set[Shard] = set()
    for _ in range(_IDS_TRIED):
        id = token_hex(length // 2)
        if down.isdisjoint(shards := list(needs(id))):
            with Omissions(context.database):
                for shard in shards:
                    await context.clock.recent(shard)
                return id
            down.add(shard)
    raise Unavailable("too few shards are up")
