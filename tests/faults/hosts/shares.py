"""Which worker has which shards, as each tells its child process."""

from redis import Redis

from events.redis.keys import SHARDS
from services.platform.work import roster
from tests.processes import eventually


def wait_until_shared(primary, hosts):
    """Until the workers of these hosts have every shard between them, none twice, and each has some.

    `primary` is that of the first shard.
    """
    prefix, shares = f"{SHARDS[0].key(roster.FAMILY).text}:", {}
    names = {host.name for host in hosts}

    def is_shared():
        if unheard := set(redis.pubsub_shardchannels(f"{prefix}*")) - pubsub.shard_channels.keys():
            pubsub.ssubscribe(*unheard)
        while message := pubsub.get_message():
            if message["type"] == "smessage":
                host, _pid = message["channel"].decode().removeprefix(prefix).split(":")
                shares[host] = message["data"]
        theirs = [shares.get(name, b"") for name in names]
        return all(theirs) and sorted(b"".join(theirs)) == list(range(len(SHARDS)))

    with Redis.from_url(primary.url, protocol=2) as redis, redis.pubsub() as pubsub:
        pubsub.ping()  # it can't be read before it has connected
        eventually(is_shared, f"the workers of {sorted(names)} to share out the shards")
