"""The address that made each table. It is no fact of a game, so it stays out of the log, and expires."""

from events.redis.database import Database
from events.redis.keys import Stream

_KEPT_S = 2 * 24 * 60 * 60


async def note(database: Database, table: Stream, address: str) -> None:
    await database.call(table.shard, "SET", table.beside("maker").text, address, "NX", "EX", _KEPT_S)


async def address_of(database: Database, table: Stream, *, renew: bool = False) -> str | None:
    key = table.beside("maker").text
    command = ("GETEX", key, "EX", _KEPT_S) if renew else ("GET", key)
    address: bytes | None = await database.call(table.shard, *command)
    return address.decode() if address else None
