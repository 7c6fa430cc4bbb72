"""Sets tables up through the commit path itself, which is much quicker than asking over HTTP."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from benchmarks.service import Service
from engine import table as tables
from engine.messages import SERVICE, Lane, Order
from engine.table.commands import Sit
from engine.table.settings import Settings as TableSettings
from engine.videtwolle.messages import Ready
from engine.wallet import Wallet
from events.redis.database import Database
from services.features.registry import PROJECTIONS
from services.features.tables.tables import create_table, submit
from services.platform.context import Context
from services.platform.settings import Settings

_BUILDS = 2  # for each seat in each game, as in the comparison with peers


@asynccontextmanager
async def context_of(service: Service) -> AsyncIterator[Context]:
    database = Database.at(service.redis_url)
    try:
        yield Context(Settings(starting_balance=10**12), database, PROJECTIONS, serves_players=True)
    finally:
        await database.close()


async def seat(context: Context, settings: TableSettings, players: Sequence[Wallet]) -> str:
    """Makes a table, seats the players in order, and returns the table's id."""
    table_id = (await create_table(context, players[0], settings, None)).state.id
    for player in players:
        await submit(context, table_id, player, Sit(10**7))
    return table_id


def next_order(table: tables.Table) -> Order:
    """The next chore or move at a Videtwolle table."""
    for due in tables.due(table):
        if due.lane is Lane.CHORE and due.command:
            return Order(SERVICE, due.command)
    [number] = table.dealt.clocks
    legal = tables.legal(table, number)
    done = table.dealt.state.builds[number] >= _BUILDS and Ready() in legal
    return Order(table.seats[number].player, Ready() if done else legal[0])
