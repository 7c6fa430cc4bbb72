"""Lets a worker ask whether a player is connected to a table, on any node.

A node subscribes to a channel for each player who has a socket on a table. Nothing is sent on it: Redis only
counts its subscribers. So nothing is stored, and a node that dies leaves nobody marked as present.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from events.redis.keys import Key
from events.store import channels
from services.platform.commit.tables import TABLES
from services.platform.context import Context


@contextmanager
def present(context: Context, table: str, player: str | None) -> Iterator[None]:
    """Counts the player as connected to the table until the block ends."""
    if player is None:
        yield
        return

    def ignore(_: bytes | None) -> None:
        pass

    own = channel(table, player).text
    context.pubsub.listen(own, ignore)
    try:
        yield
    finally:
        context.pubsub.ignore(own, ignore)


async def among(context: Context, pairs: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Those pairs of a table and a player that are connected."""
    by_channel = {channel(*pair): pair for pair in pairs}
    return {by_channel[one] for one in await channels.with_subscribers(context.database, by_channel)}


def channel(table: str, player: str) -> Key:
    return TABLES.stream(table).shard.key(f"present:{table}:{player}")
