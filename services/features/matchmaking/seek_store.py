"""Who waits to be paired. Each player has one field of one hash, so that pairing them is one atomic step."""

from collections.abc import Mapping

from events.redis import scripts
from events.redis.database import Database
from events.redis.keys import SHARDS

_SHARD = SHARDS[1]
_SEEKS, _SEEN = f"{_SHARD.prefix}seeks", f"{_SHARD.prefix}seekers"


async def read(database: Database, player: str) -> bytes:
    return await database.call(_SHARD, "HGET", _SEEKS, player) or b""


async def read_all(database: Database) -> dict[str, bytes]:
    return {
        player.decode(): seek
        async for page in database.scan_key(_SHARD, "HSCAN", _SEEKS)
        for player, seek in page.items()
    }


async def count(database: Database) -> int:
    return int(await database.call(_SHARD, "HLEN", _SEEKS))


async def swap(database: Database, changes: Mapping[str, tuple[bytes, bytes]]) -> bool:
    """Gives each player their second value, if every one has their first. An empty one stands for none."""
    args = [part for player, pair in changes.items() for part in (player, *pair)]
    return bool(await database.run(_SHARD, scripts.SWAP_FIELDS, [_SEEKS], args))


async def note_seen(database: Database, player: str, now: int) -> None:
    await database.call(_SHARD, "ZADD", _SEEN, now, player)


async def seen_since(database: Database, since: int) -> set[str]:
    """It forgets the rest."""
    await database.call(_SHARD, "ZREMRANGEBYSCORE", _SEEN, "-inf", f"({since}")
    return {player.decode() for player in await database.call(_SHARD, "ZRANGE", _SEEN, 0, -1)}
