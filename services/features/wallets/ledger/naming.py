"""Gives the wallets in the books their players' present names."""

from msgspec.structs import replace

from events.redis.database import Database
from services.features.accounts import directory
from services.features.wallets.ledger.books import Books


async def with_names(database: Database, books: Books) -> Books:
    if books.detail is None:
        return books
    people = await directory.labels_of(database, (line.id for line in books.detail.wallets))
    wallets = [replace(line, name=people.name(line.id, line.name)) for line in books.detail.wallets]
    return replace(books, detail=replace(books.detail, wallets=wallets))
