"""The costliest things that a service can hold, for a flood to ask about."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.seating import context_of, next_order, seat
from benchmarks.service import Service
from engine import table as tables
from engine.messages import SERVICE, Order, Refusal
from engine.table import Table
from engine.table.commands import Close, Sit
from engine.table.events import GameSettled
from engine.table.house_rules.commands import Dispute, ProposeRules, WithdrawProposal
from engine.table.settings import Settings
from engine.tournament.commands import Join, Start
from engine.tournament.events import Pairing
from engine.tournament.settings import Terms
from engine.vswp.messages import Check
from engine.wallet import Wallet
from events.store.batches import all_of
from services.features.accounts import accounts, passwords, players
from services.features.accounts.accounts import Account
from services.features.chat import chat
from services.features.tables.tables import create_table, submit
from services.features.tournaments import tournaments
from services.platform import orders
from services.platform.archiving.drain import drain
from services.platform.context import Context

_PLAYERS = 600  # as many as one address can register at once
PASSWORD = "correct horse"
LONGEST_MESSAGE = "\U0001f41f" * chat.LONGEST_TEXT


@dataclass
class Scene:
    players: list[tuple[str, str]]
    """Each player's id and token. The first two played all the games in this scene."""
    long_game: str
    """A table in its second game, after one of 1,000 hands."""
    long_game_records: int
    archived: str
    """A closed table of 200 games."""
    crowded: str
    """A table with the largest deck, eight open proposals of other decks, and 50 more in its log."""
    bulky: list[str]
    """Listed tables with the largest deck."""
    chatty: str
    """A table with as much chat as is kept."""
    tournament: str
    """A finished Swiss of 256 entrants."""
    tournaments: list[str]
    """Open tournaments, each with 255 entrants, who include the first of `players`."""
    settlements: list[str]
    """The hashes of the `archived` table's `game_settled` records."""


def deck(edition: int = 0) -> list[dict[str, object]]:
    fish = "\U0001f41f"
    return [{"name": f"{fish * 30} {edition} {n}", "suit": fish * 40, "rank": 1} for n in range(120)]


async def set_up(service: Service) -> Scene:
    async with context_of(service) as context:
        registered = [await players.register(context, f"Player {number}") for number in range(_PLAYERS)]
        people = [wallet for wallet, _ in registered]
        pair = people[:2]
        archived = await _many_games(context, pair)
        await drain(context.database, older_than_s=0)
        long_game = await long_game_at(context, pair)
        largest = (Settings("vswp", turn_ms=None, options={"add_ons": [deck(n)]}) for n in range(300))
        bulky = [await create_table(context, pair[0], one, None) for one in largest]
        protected = Account(password_hash=passwords.hashed(PASSWORD))
        for person in people:
            await accounts.of(context, person.id).update(lambda _: protected)
            await chat.say(context, bulky[0].state, person, LONGEST_MESSAGE, None)
        return Scene(
            [(wallet.id, token) for wallet, token in registered],
            long_game.id,
            long_game.seq,
            archived,
            await _crowded(context, people[:9]),
            [made.state.id for made in bulky],
            bulky[0].state.id,
            await _swiss(context, people[:256]),
            [await _entered(context, people[:255]) for _ in range(tournaments.MOST_ENTERED - 1)],
            await _settlements(context, archived),
        )


async def _settlements(context: Context, table_id: str) -> list[str]:
    commits = context.reader.forwards(context.tables.type.stream(table_id))
    records = [stored.public async for commit in commits for stored in commit]
    return [record.hash for record in records if record.type == GameSettled.TYPE]


async def _entered(context: Context, people: list[Wallet]) -> str:
    terms = Terms("videtwolle", "swiss", entry_fee=1, turn_ms=600_000, pause_ms=0, rated=True)
    id = (await tournaments.create(context, people[0], terms, None)).state.id
    for person in people:
        await tournaments.submit(context, id, person, Join())
    return id


async def _swiss(context: Context, people: list[Wallet]) -> str:
    async def play(pairing: Pairing) -> None:
        while (table := (await context.tables.read(pairing.table)).state).status != "closed":
            await _obeyed(context, table, next_order(table))

    id = await _entered(context, people)
    state = (await tournaments.submit(context, id, people[0], Start())).state
    while state.status == "running":
        await all_of(state.tables, play)
        await asyncio.sleep(0.2)
        state = (await context.tournaments.read(id)).state
    return id


async def _obeyed(context: Context, table: Table, order: Order) -> Table:
    with suppress(Refusal):  # a worker came first
        await orders.to_table(context, table.id, order)
    return (await context.tables.read_cached(table.id)).state


async def _many_games(context: Context, pair: list[Wallet]) -> str:
    table_id = await seat(context, Settings("videtwolle", seats=2, turn_ms=None, pause_ms=0), pair)
    table = (await context.tables.read(table_id)).state
    while table.status != "closed":
        is_time = table.games_finished >= 200 and not table.closing
        table = await _obeyed(context, table, Order(pair[0].id, Close()) if is_time else next_order(table))
    return table_id


async def long_game_at(context: Context, pair: list[Wallet]) -> Table:
    """A table that has just played a game of 1,000 hands."""
    table_id = await seat(context, Settings("vswp", seats=2, turn_ms=None, pause_ms=0), pair)
    table = (await context.tables.read(table_id)).state
    while table.dealt.number < 2:
        chores = (
            Order(SERVICE, due.command) for due in tables.due(table) if due.lane == "chore" and due.command
        )
        order = next(chores, None) or Order(table.seats[min(table.dealt.clocks)].player, Check())
        table = await _obeyed(context, table, order)
    return table


async def _crowded(context: Context, people: list[Wallet]) -> str:
    settings = Settings("vswp", seats=10, turn_ms=None, listed=False, options={"add_ons": [deck()]})
    table_id = (await create_table(context, people[0], settings, None)).state.id
    for person in people:
        await submit(context, table_id, person, Sit(1000))
    for number in range(58):
        proposer = people[1 + number % 8]
        proposed = await submit(context, table_id, proposer, ProposeRules({"add_ons": [deck(1 + number)]}))
        id = proposed.state.book.proposals[-1].id
        sender, command = (proposer, WithdrawProposal(id)) if number < 50 else (people[0], Dispute(id))
        await submit(context, table_id, sender, command)
    return table_id
