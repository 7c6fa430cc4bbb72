"""Looks for signs that Redis has lost whole streams. The books can't detect one that no other names."""

from msgspec.structs import replace

from events.redis.database import Database
from services.features.wallets.ledger.books import Books, Difference


async def evicted_keys(database: Database) -> int:
    return sum(int(report.get("evicted_keys", 0)) for report in await _reports(database))


async def with_signs_of_loss(database: Database, books: Books) -> Books:
    signs = []
    if evicted := await evicted_keys(database):
        signs.append(
            f"Redis has evicted {evicted:,} keys, so wallets or tables may be missing. Restore a backup;"
            " or, to go on with what is left, clear that count with `redis-cli CONFIG RESETSTAT`."
        )
    if not books.streams and any(map(_restarts_empty, await _reports(database))):
        signs.append(
            "Redis holds no wallets or tables, and keeps no append-only file: a restart may have emptied it."
        )
    return replace(
        books, ok=books.ok and not signs, differences=[*map(Difference, signs), *books.differences]
    )


async def _reports(database: Database) -> list[dict[str, str]]:
    return [await database.info(shard) for shard in await database.primaries()]


def _restarts_empty(report: dict[str, str]) -> bool:
    """True for a primary with no append-only file. A replica would copy its primary's data again."""
    return (report.get("role"), report.get("aof_enabled")) == ("master", "0")
