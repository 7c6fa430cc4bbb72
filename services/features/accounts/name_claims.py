"""Claims: for each skeleton (the key that look-alike names share), the players who may hold such a name.

A skeleton's claims and its lock are in one shard, chosen by the skeleton, so checking a name needs few
shards. Each shard has one hash, in the key family `name-claims`, from a skeleton's digest to the ids of its
claimants. The field `complete` marks that the hash has the claims of every stored identity, and holds the
version of the skeletons.

The family is derived from the directory, and `rebuild` restores it. A claim is written before its name, so
it is only a pointer, which a reader checks against the directory.
"""

import re
from collections.abc import Iterable
from hashlib import sha256
from itertools import filterfalse

from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import SHARDS, Key, Shard

FAMILY = "name-claims"
_COMPLETE = "complete"
_DIGEST_LENGTH = 12  # hex digits; skeletons that share a digest only share their claimants
_DIGEST = re.compile(b"[0-9a-f]{%d}" % _DIGEST_LENGTH)
_PLAYER = re.compile(b"[0-9a-f]{16}")
# It works on a full Redis too, since a node serves nothing until it has migrated the claims.
_CLAIM = scripts.load("claim", package=__package__, even_if_full=True)

# Data from release 0.1.0 has these keys instead, which the migration deletes.
_OLD_INDEX = "lookalikes"
_OLD_MARK = Key.named("backfill:lookalikes")


def lock(skeleton: str) -> Key:
    """The lock to hold from reading a skeleton's claims until the name is in the directory."""
    return Key.named(f"name-lock:{_digest(skeleton)}")


async def claimants(database: Database, skeleton: str) -> list[str]:
    shard = lock(skeleton).shard
    ids = await database.call(shard, "HGET", _key(shard), _digest(skeleton)) or b""
    return [id.decode(errors="replace") for id in ids.split()]


async def add(database: Database, player: str, skeletons: Iterable[str]) -> int:
    """Claims these skeletons for a player. Returns how many of the claims are new."""
    return sum([await _set(database, lock(one).shard, _digest(one), player, held=True) for one in skeletons])


async def withdraw(database: Database, player: str, skeletons: Iterable[str]) -> None:
    for skeleton in skeletons:
        await _set(database, lock(skeleton).shard, _digest(skeleton), player, held=False)


async def withdraw_all(database: Database, player: str) -> None:
    """Reads every claim, so that it also finds those that a failed rename left behind."""
    for shard in SHARDS:
        async for page in database.scan_key(shard, "HSCAN", _key(shard)):
            for digest in (digest for digest, ids in page.items() if player.encode() in ids):
                await _set(database, shard, digest, player, held=False)


async def is_complete(database: Database, shard: Shard, version: str) -> bool:
    return bool(await database.call(shard, "HGET", _key(shard), _COMPLETE) == version.encode())


async def mark_complete(database: Database, version: str) -> None:
    """Notes in each shard that all names are claimed, and deletes release 0.1.0's index."""
    for shard in SHARDS:
        await database.run(shard, scripts.EVEN_IF_FULL, [_key(shard)], ("HSET", _COMPLETE, version))
        await database.call(shard, "DEL", shard.index(_OLD_INDEX))
    await database.call(_OLD_MARK.shard, "DEL", _OLD_MARK.text)


async def mend(database: Database, shard: Shard) -> int:
    """Removes malformed entries from a shard's claims. Returns how many."""
    mended = 0
    async for page in database.scan_key(shard, "HSCAN", _key(shard)):
        for digest, ids in page.items():
            if _DIGEST.fullmatch(digest):
                for id in filterfalse(_PLAYER.fullmatch, ids.split()):
                    mended += await _set(database, shard, digest, id, held=False)
            elif digest != _COMPLETE.encode():
                mended += await database.call(shard, "HDEL", _key(shard), digest)
    return mended


async def _set(database: Database, shard: Shard, digest: Argument, player: Argument, *, held: bool) -> int:
    return int(await database.run(shard, _CLAIM, [_key(shard)], (digest, player, int(held))))


def _key(shard: Shard) -> str:
    return shard.key(FAMILY).text


def _digest(skeleton: str) -> str:
    return sha256(skeleton.encode()).hexdigest()[:_DIGEST_LENGTH]
