"""Publishing hints, and whether Redis lets this user do so. Since Redis 7, a new ACL user may not."""

from collections.abc import Sequence
from contextlib import suppress

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard

ADVICE = "Redis denies this service its channels. Grant them: ACL SETUSER <user> allchannels +@pubsub"


async def are_allowed(database: Database, shards: Sequence[Shard] = SHARDS) -> bool:
    """Whether Redis's ACL allows pub/sub. Each server has its own, so it asks these shards' primaries."""
    for shard in await database.primaries(shards):
        if not await database.run(shard, scripts.CHANNELS, [shard.roll_call_channel], ()):
            return False
    return True


async def announce(database: Database, shard: Shard, channel: str, message: bytes = b"") -> None:
    """Publishes a message that may be lost."""
    with suppress(Unavailable):
        await database.call(shard, "SPUBLISH", channel, message)
