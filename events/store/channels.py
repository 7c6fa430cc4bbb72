"""Publishing hints, and whether Redis lets this user do so. Since Redis 7, a new ACL user may not."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS, Key, Shard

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


async def with_subscribers(database: Database, channels: Iterable[Key]) -> list[Key]:
    """Those channels to which some process is subscribed. It leaves out any of which Redis can't tell."""
    by_shard: defaultdict[Shard, list[Key]] = defaultdict(list)
    for channel in channels:
        by_shard[channel.shard].append(channel)
    found = []
    for shard, own in by_shard.items():
        with suppress(Unavailable):
            reply = await database.call(shard, "PUBSUB", "SHARDNUMSUB", *(channel.text for channel in own))
            found += [channel for channel, count in zip(own, reply[1::2], strict=True) if count]
    return found
