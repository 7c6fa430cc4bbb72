"""Which players are moderators. Each shard lists those whose wallets are in it."""

from engine.messages import Refusal
from events.redis.keys import Shard
from events.store.documents import Document
from events.store.omissions import Omissions
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

_MOST_PER_SHARD = 100


def _in(context: Context, shard: Shard) -> Document[tuple[str, ...]]:
    return Document(context.database, shard.key("moderators"), tuple[str, ...], ())


async def includes(context: Context, player: str) -> bool:
    """Whether a player is a moderator. It is never cached, so that a removal takes effect at once."""
    return player in await _in(context, WALLETS.stream(player).shard).read()


async def everyone(context: Context, omissions: Omissions) -> list[str]:
    found = await omissions.from_each(lambda shard: _in(context, shard).read())
    return [player for own in found.values() for player in own]


async def set_moderator(context: Context, player: str, is_moderator: bool) -> bool:
    """Names or removes a moderator. Returns whether that changed anything."""
    was = False

    def change(found: tuple[str, ...]) -> tuple[str, ...]:
        nonlocal was
        was = player in found
        if was == is_moderator:
            return found
        if is_moderator and len(found) >= _MOST_PER_SHARD:
            raise Refusal("too_many_moderators", "There are too many moderators. Remove some first.")
        return (*found, player) if is_moderator else tuple(one for one in found if one != player)

    await _in(context, WALLETS.stream(player).shard).update(change)
    return was != is_moderator
