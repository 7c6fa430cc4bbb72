"""Sets tables up through the commit path itself, which is much quicker than asking over HTTP."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from benchmarks.service import Service
from engine.table.commands import Sit
from engine.table.settings import Settings as TableSettings
from engine.wallet import Wallet
from events.database import Database
from services import commands
from services.house import House
from services.settings import Settings


@asynccontextmanager
async def house_of(service: Service) -> AsyncIterator[House]:
    database = Database.at(service.redis_url)
    try:
        yield House(Settings(starting_balance=10**12), database, serves_players=True)
    finally:
        await database.close()


async def seat(house: House, settings: TableSettings, players: Sequence[Wallet]) -> str:
    """The id of a new table, with the players seated in order."""
    table_id = (await commands.create_table(house, players[0], settings, None)).state.id
    for player in players:
        await commands.submit(house, table_id, player, Sit(10**7))
    return table_id
