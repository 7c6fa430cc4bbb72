"""Outcomes that no table made, for tests that need many, and the journal as it is stored."""

from hashlib import sha256

from engine.journal.entries import AdjustmentEntry
from engine.journal.events import EntryAdded
from events.redis.keys import SHARDS, Stream
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL


def made_up(number):
    hash = sha256(b"%d" % number).hexdigest()
    return AdjustmentEntry(0, hash, seq=1, at=number, player=f"{number:x}", amount=1, reason="a test")


def merkle_root(hashes):
    """The Merkle Tree Hash, as section 2.1 of RFC 6962 defines it."""
    if len(hashes) < 2:
        return sha256(b"".join(b"\0" + hash.encode() for hash in hashes)).digest()
    split = 2 ** ((len(hashes) - 1).bit_length() - 1)
    return sha256(b"\1" + merkle_root(hashes[:split]) + merkle_root(hashes[split:])).digest()


async def note(cluster, outcomes):
    """Puts outcomes in their outboxes, as their commits would."""
    by_shard = {shard: [] for shard in SHARDS}
    for one in outcomes:
        by_shard[Stream.named(one.stream).shard] += 0, outbox.member_for(one)
    for shard, members in by_shard.items():
        if members:
            await cluster.context.database.call(shard, "ZADD", shard.index(outbox.INDEX), *members)


async def grow(cluster, numbers):
    """Enters these made-up outcomes, and returns their hashes."""
    outcomes = list(map(made_up, numbers))
    await note(cluster, outcomes)
    await cluster.journal()
    return [one.hash for one in outcomes]


async def entered(cluster):
    return [event.entry for event in await cluster.events(JOURNAL, EntryAdded)]


async def waiting(cluster):
    call = cluster.context.database.call
    return sum([await call(shard, "ZCARD", shard.index(outbox.INDEX)) for shard in SHARDS])
