"""Plays whole tables through the commit path, from creation to closing, with the browser's command ids."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex

from msgspec.structs import replace

from benchmarks.seating import context_of, next_order
from benchmarks.service import Service
from engine.messages import SERVICE, Command, Order, Refusal
from engine.table import Table
from engine.table.commands import AddBot, Close, Sit
from engine.table.settings import Settings
from engine.wallet import Wallet
from events.redis.connection import Unavailable
from services.features.accounts import players
from services.features.tables.tables import create_table, submit
from services.platform import orders
from services.platform.context import Context

_SEATS = 4
_SETTINGS = Settings("videtwolle", seats=_SEATS, turn_ms=3_600_000, pause_ms=0)
_TABLES_AT_ONCE = 50


@dataclass
class Played:
    tables: list[str] = field(default_factory=list)
    commands: int = 0
    failures: int = 0
    """How many commands and new tables the API would have answered with 503."""


async def play(
    service: Service,
    tables: int,
    games: int,
    bots: int = 0,
    returning: bool = True,
    at_once: int = _TABLES_AT_ONCE,
    *,
    listed: bool = True,
) -> Played:
    """Plays this many games at each table. If `returning`, the same people go on to the next table."""
    played, waiting = Played(), iter(range(tables))

    async def party(context: Context) -> None:
        people: list[Wallet] = []
        for _ in waiting:
            if not (people and returning):
                people = [(await players.register(context, token_hex(6)))[0] for _ in range(_SEATS - bots)]
            try:
                played.tables.append(await _Party(context, people, played).play_a_table(games, listed=listed))
            except Unavailable:
                played.failures += 1

    async with context_of(service) as context:
        await asyncio.gather(*(party(context) for _ in range(at_once)))
    return played


@dataclass
class _Party:
    context: Context
    people: list[Wallet]
    played: Played

    async def play_a_table(self, games: int, *, listed: bool) -> str:
        host = self.people[0]
        table = (
            await create_table(self.context, host, replace(_SETTINGS, listed=listed), token_hex(16))
        ).state
        for person in self.people:
            table = await self._send(table, person, Sit(10**6))
        for _ in range(_SEATS - len(self.people)):
            table = await self._send(table, host, AddBot())
        is_closing = False
        while table.status != "closed":
            if table.game and table.game.number >= games and not is_closing:
                table, is_closing = await self._send(table, host, Close()), True
                continue
            with suppress(Refusal):  # a worker came first
                await self._obey(table, next_order(table))
            table = (await self.context.tables.read_cached(table.id)).state
        return table.id

    async def _obey(self, table: Table, order: Order) -> None:
        if person := next((person for person in self.people if person.id == order.by), None):
            await self._send(table, person, order.command)
        else:  # a chore, or a bot's move
            await orders.to_table(self.context, table.id, order)
            self.played.commands += order.by != SERVICE

    async def _send(self, table: Table, person: Wallet, command: Command) -> Table:
        self.played.commands += 1
        return (await submit(self.context, table.id, person, replace(command, id=token_hex(16)))).state
