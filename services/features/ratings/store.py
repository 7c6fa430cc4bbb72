"""Where ratings are kept: in one shard, so that a batch of games and its checkpoint are written together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import SHARDS

SHARD = SHARDS[0]
_RATINGS = SHARD.key("ratings").text
"""A hash of each player's record at each game. Its empty field is the checkpoint."""
_RATE = scripts.load("rate", package=__package__)


class Subject(NamedTuple):
    game: str
    player: str


class Stored(NamedTuple):
    """A player's record at a game, and their score if they are on its leaderboard."""

    record: bytes = b""
    score: float | None = None


async def checkpoint(database: Database) -> bytes:
    return await database.call(SHARD, "HGET", _RATINGS, "") or b""


async def records(database: Database, subjects: Sequence[Subject]) -> list[bytes]:
    found = await database.call(SHARD, "HMGET", _RATINGS, *map(":".join, subjects)) if subjects else []
    return [record or b"" for record in found]


async def write(
    database: Database, expected: bytes, reached: bytes, changes: Mapping[Subject, Stored]
) -> bool:
    """Stores the changes and the checkpoint `reached`. Returns False if the checkpoint wasn't `expected`."""
    args: list[Argument] = [expected, reached]
    for subject, (record, score) in changes.items():
        args += ":".join(subject), record, subject.player, "" if score is None else str(score)
    keys = [_RATINGS, *(_leaderboard(subject.game) for subject in changes)]
    return bool(await database.run(SHARD, _RATE, keys, args))


async def leaders(database: Database, game: str, skip: int, most: int) -> list[str]:
    """The ids of the players on a game's leaderboard, best first."""
    found = await database.call(SHARD, "ZREVRANGE", _leaderboard(game), skip, skip + most - 1)
    return [player.decode() for player in found]


async def everything(database: Database) -> dict[Subject, Stored]:
    """Reads every stored rating. Workers may be changing them meanwhile."""
    found: dict[Subject, Stored] = {}
    async for page in database.scan_key(SHARD, "HSCAN", _RATINGS):
        for field, record in page.items():
            game, _, player = field.decode(errors="replace").rpartition(":")
            found |= {Subject(game, player): Stored(record)} if field else {}
    for key in {key async for key in database.scan(_leaderboard("*"))}:
        async for page in database.scan_key(SHARD, "ZSCAN", key):
            for member, score in page.items():
                subject = Subject(key.removeprefix(_leaderboard("")), member.decode(errors="replace"))
                found[subject] = found.get(subject, Stored())._replace(score=float(score))
    return found


def _leaderboard(game: str) -> str:
    return SHARD.key(f"leaderboard:{game}").text
