"""A table's recent chat: a sorted set of messages by time. Its key also names its channel."""

from events.redis import scripts
from events.redis.database import Database
from events.redis.keys import Stream
from events.store import channels

MOST_MESSAGES = 200
LASTS_MS = 15 * 24 * 60 * 60_000  # longer than the longest turn


def channel(table: Stream) -> str:
    return table.beside("chat").text


async def add(database: Database, table: Stream, message: bytes) -> int:
    """Gives its time. The very same message is kept once."""
    at: int = await database.run(
        table.shard, scripts.SAY, [channel(table)], (message, MOST_MESSAGES, LASTS_MS)
    )
    return at


async def read(database: Database, table: Stream, now: int) -> dict[bytes, int]:
    """Each message with its time, oldest first."""
    flat = await database.call(
        table.shard, "ZRANGEBYSCORE", channel(table), now - LASTS_MS, "+inf", "WITHSCORES"
    )
    return {message: int(float(at)) for message, at in zip(flat[::2], flat[1::2], strict=True)}


async def remove(database: Database, table: Stream, message: bytes) -> None:
    await database.call(table.shard, "ZREM", channel(table), message)
    await channels.announce(database, table.shard, channel(table))
