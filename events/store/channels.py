"""Whether Redis lets this user publish and subscribe. Since Redis 7, a new ACL user may not."""

from events.redis import scripts
from events.redis.database import Database

ADVICE = "Redis denies this service its channels. Grant them: ACL SETUSER <user> allchannels +@pubsub"


async def are_allowed(database: Database) -> bool:
    """On every primary, since each has its own ACL."""
    for shard in await database.primaries():
        if not await database.run(shard, scripts.CHANNELS, [shard.roll_call_channel], ()):
            return False
    return True
