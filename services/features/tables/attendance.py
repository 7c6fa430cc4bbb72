"""Lets a worker ask whether a player is connected to a table, on any node.

A node subscribes to a channel for each player who has a socket on a table. Nothing is sent on it: Redis only
counts its subscribers. So nothing is stored, and a node that dies leaves nobody marked as present.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from events.redis.connection import Unavailable
from events.redis.keys import Key, Shard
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

    channel = _channel(table, player).text
    context.pubsub.listen(channel, ignore)
    try:
        yield
    finally:
        context.pubsub.ignore(channel, ignore)


async def among(context: Context, pairs: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Those pairs of a table and a player that are connected. Where Redis can't say, nobody is."""
    by_shard: defaultdict[Shard, dict[bytes, tuple[str, str]]] = defaultdict(dict)
    for pair in pairs:
        shard, channel = _channel(*pair)
        by_shard[shard][channel.encode()] = pair
    found = set()
    for shard, channels in by_shard.items():
        with suppress(Unavailable):
            counts = await context.database.call(shard, "PUBSUB", "SHARDNUMSUB", *channels)
            found |= {channels[name] for name, count in zip(counts[::2], counts[1::2], strict=True) if count}
    return found


def _channel(table: str, player: str) -> Key:
    return TABLES.stream(table).shard.key(f"present:{table}:{player}")
