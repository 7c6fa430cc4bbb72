"""A table's recent chat. Players and spectators each have a sorted set, so neither crowds out the other."""

from collections.abc import AsyncIterator

from events.redis import scripts
from events.redis.database import Database
from events.redis.keys import Stream, parse
from events.store import channels
from events.store.pacing import pace

_SAY = scripts.load("say", "time", "publish", package=__package__)
MOST_MESSAGES = 100  # for players, and as many again for spectators
LASTS_MS = 15 * 24 * 60 * 60_000  # longer than the longest time allowed for a move
_FAMILIES = ("chat", "spectators-chat")


def channel(table: Stream) -> str:
    return table.beside("chat").text


async def add(
    database: Database, table: Stream, id: str, message: bytes, by_spectator: bool
) -> tuple[bytes, int]:
    """Stores a message once, and returns it with its time. Its JSON must begin with its `id`."""
    keys = _parts(table)[:: -1 if by_spectator else 1]
    args = message, f'{{"id":"{id}"*', MOST_MESSAGES, LASTS_MS, channel(table)
    stored, at = await database.run(table.shard, _SAY, keys, args)
    return stored, at


async def read(database: Database, table: Stream, now: int) -> list[tuple[bytes, int]]:
    """Each message with its time, oldest first."""
    flat = []
    for part in _parts(table):
        flat += await database.call(table.shard, "ZRANGEBYSCORE", part, now - LASTS_MS, "+inf", "WITHSCORES")
    return sorted(
        zip(flat[::2], (int(float(at)) for at in flat[1::2]), strict=True), key=lambda pair: pair[1]
    )


async def written_by(database: Database, player: str) -> AsyncIterator[tuple[Stream, bytes, int]]:
    """A player's messages, with the table and time of each, some perhaps twice. It searches every chat."""
    pattern = f'*"player":"{player}"*'  # no message's text can match, since JSON escapes its quotes
    async for key in database.scan("croupier:{*}:*chat:table:*"):
        if (parts := parse(key)) and parts.family in _FAMILIES:
            await pace()
            async for page in database.scan_key(parts.shard, "ZSCAN", key, pattern):
                for message, at in page.items():
                    yield Stream.named(parts.name), message, int(float(at))


async def remove(database: Database, table: Stream, message: bytes) -> None:
    for part in _parts(table):
        await database.call(table.shard, "ZREM", part, message)
    await channels.announce(database, table.shard, channel(table))


def _parts(table: Stream) -> tuple[str, str]:
    players, spectators = (table.beside(family).text for family in _FAMILIES)
    return players, spectators
