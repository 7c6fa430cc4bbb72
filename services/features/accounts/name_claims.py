"""Claims: for each skeleton (the key that look-alike names share), the players who may hold such a name.

A skeleton's claims and its lock are in one shard, chosen by the skeleton, so checking a name needs few
shards. Each shard has one sorted set, in the key family `name-claims`, with a member `DIGEST:PLAYER` for
each claim. The member `complete:VERSION` marks that the set has the claims of every stored wallet, under that
version of the skeletons.

The family is derived from the wallets, and `rebuild` restores it. A claim is never withdrawn, since its
commit may still be on its way. So it is only a pointer, which the reader must check against the wallet.
"""

import re
from collections.abc import Iterable
from hashlib import sha256

from events.redis import scripts
from events.redis.database import Database
from events.redis.keys import SHARDS, Key, Shard

FAMILY = "name-claims"
_COMPLETE = "complete"
_MEMBER = re.compile(rf"{_COMPLETE}:[\w.-]+|[0-9a-f]{{64}}:[0-9a-f]{{16}}".encode())

# Data from release 0.1.0 has these keys instead, which the migration deletes.
_OLD_INDEX = "lookalikes"
_OLD_MARK = Key.named("backfill:lookalikes")


def lock(skeleton: str) -> Key:
    """The lock to hold from reading a skeleton's claims until the name is committed to a wallet."""
    return Key.named(f"name-lock:{_digest(skeleton)}")


async def claimants(database: Database, skeleton: str) -> list[str]:
    shard, digest = lock(skeleton).shard, _digest(skeleton)
    members = await database.call(shard, "ZRANGEBYLEX", _key(shard), f"({digest}:", f"({digest};")
    return [member.decode(errors="replace").partition(":")[2] for member in members]


async def add(database: Database, player: str, skeletons: Iterable[str]) -> int:
    """Claims these skeletons for a player. Returns how many of the claims are new."""
    added = 0
    for skeleton in skeletons:
        shard = lock(skeleton).shard
        added += await _add_member(database, shard, f"{_digest(skeleton)}:{player}")
    return added


async def is_complete(database: Database, shard: Shard, version: str) -> bool:
    return await database.call(shard, "ZSCORE", _key(shard), f"{_COMPLETE}:{version}") is not None


async def mark_complete(database: Database, version: str) -> None:
    """Notes in each shard that every wallet's names are claimed, and deletes release 0.1.0's index."""
    mark = f"{_COMPLETE}:{version}"
    for shard in SHARDS:
        await database.call(shard, "ZREMRANGEBYLEX", _key(shard), f"({_COMPLETE}:", f"({_COMPLETE};")
        await _add_member(database, shard, mark)
        await database.call(shard, "DEL", shard.index(_OLD_INDEX))
    await database.call(_OLD_MARK.shard, "DEL", _OLD_MARK.text)


async def mend(database: Database, shard: Shard) -> int:
    """Removes malformed members from a shard's claims, and resets wrong scores. Returns how many."""
    mended = 0
    async for page in database.scan_key(shard, "ZSCAN", _key(shard)):
        for member, score in page.items():
            if not _MEMBER.fullmatch(member):
                mended += await database.call(shard, "ZREM", _key(shard), member)
            elif float(score):
                mended += await database.call(shard, "ZADD", _key(shard), "CH", 0, member)
    return mended


async def _add_member(database: Database, shard: Shard, member: str) -> int:
    """This works on a full Redis too, since a node serves nothing until it has migrated the claims."""
    return int(await database.run(shard, scripts.EVEN_IF_FULL, [_key(shard)], ("ZADD", 0, member)))


def _key(shard: Shard) -> str:
    return shard.key(FAMILY).text


def _digest(skeleton: str) -> str:
    return sha256(skeleton.encode()).hexdigest()
