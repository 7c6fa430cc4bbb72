"""Where ratings are kept: in one shard, so that a batch of games and its checkpoint are written together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import SHARDS

_SHARD = SHARDS[0]


class Subject(NamedTuple):
    game: str
    player: str


class Stored(NamedTuple):
    """A player's record at a game, and their score if they are on its leaderboard."""

    record: bytes = b""
    score: float | None = None


async def checkpoint(database: Database) -> bytes:
    return await database.call(_SHARD, "HGET", _SHARD.ratings, "") or b""


async def records(database: Database, subjects: Sequence[Subject]) -> list[bytes]:
    found = await database.call(_SHARD, "HMGET", _SHARD.ratings, *map(":".join, subjects)) if subjects else []
    return [record or b"" for record in found]


async def write(
    database: Database, expected: bytes, reached: bytes, changes: Mapping[Subject, Stored]
) -> bool:
    """False, and nothing is written, unless the checkpoint is as `expected`."""
    args: list[Argument] = [expected, reached]
    for subject, (record, score) in changes.items():
        args += ":".join(subject), record, subject.player, "" if score is None else str(score)
    keys = [_SHARD.ratings, *(_SHARD.leaderboard(subject.game) for subject in changes)]
    return bool(await database.run(_SHARD, scripts.RATE, keys, args))


async def leaders(database: Database, game: str, skip: int, most: int) -> list[str]:
    """Players' ids, best first."""
    found = await database.call(_SHARD, "ZREVRANGE", _SHARD.leaderboard(game), skip, skip + most - 1)
    return [player.decode() for player in found]


async def everything(database: Database) -> dict[Subject, Stored]:
    """All that is stored, which may be changing meanwhile."""
    found: dict[Subject, Stored] = {}
    async for page in database.scan_key(_SHARD, "HSCAN", _SHARD.ratings):
        for field, record in page.items():
            game, _, player = field.decode(errors="replace").rpartition(":")
            found |= {Subject(game, player): Stored(record)} if field else {}
    for key in {key async for key in database.scan(_SHARD.leaderboard("*"))}:
        async for page in database.scan_key(_SHARD, "ZSCAN", key):
            for member, score in page.items():
                subject = Subject(key.removeprefix(_SHARD.leaderboard("")), member.decode(errors="replace"))
                found[subject] = found.get(subject, Stored())._replace(score=float(score))
    return found
