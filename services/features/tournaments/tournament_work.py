"""A tournament's due work: starting it, making its tables and paying out."""

from contextlib import suppress

from engine import tournament
from engine.messages import SERVICE, Command, Lane, Order, Refusal
from engine.table import deciding
from engine.table.commands import CallOff, ExpelPlayer, Leave
from engine.tournament import Tournament, tables
from engine.tournament.events import Pairing
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.wallets import transfers
from services.platform import orders
from services.platform.commit.stream_type import StateAt
from services.platform.context import Context


async def start_and_open_tables(context: Context, found: StateAt[Tournament]) -> None:
    for due in tournament.due(found.state):
        if due.lane is Lane.CHORE and due.command:
            omissions = Omissions(context.database)
            if found.state.owes_its_tables:
                await _open_tables(context, found.state, omissions)
            if found.state.owes_its_tables or found.state.departing:
                await _bring_tables_up_to_date(context, found.state.id, omissions)
            omissions.raise_if_any()  # the other tables are open; raising keeps the job due for the rest
            await _order(context, found.state.id, due.command)


async def pay_out(context: Context, found: StateAt[Tournament]) -> None:
    await transfers.complete(context, transfers.from_tournament(found.state))


async def _open_tables(context: Context, state: Tournament, omissions: Omissions) -> None:
    """Makes the current round's tables. Each id follows from its pairing, so a repeat makes no more."""

    async def make(pairing: Pairing) -> None:
        with omissions:
            await context.tables.create(
                pairing.table,
                lambda time: deciding.first_commit(
                    tables.opening(state, len(state.rounds), pairing, time.now), orders.inputs(context, time)
                ),
            )

    await all_of(state.rounds[-1].unfinished, make)


async def _bring_tables_up_to_date(context: Context, id: str, omissions: Omissions) -> None:
    """Tells the round's tables of a cancellation, or of players who have withdrawn or been disqualified."""
    state = (await context.tournaments.read(id)).state

    async def tell(pairing: Pairing) -> None:
        seated = [state.entrants[player] for player in pairing.players]
        leaving = [Order(SERVICE, ExpelPlayer(one.player)) for one in seated if one.disqualified]
        leaving += [Order(one.player, Leave()) for one in seated if one.chose_to_go]
        for order in [Order(SERVICE, CallOff())] if state.cancellation else leaving:
            with omissions, suppress(Refusal):  # the table has applied this order already
                await orders.to_table(context, pairing.table, order)

    await all_of(state.rounds[-1].unfinished, tell)


async def _order(context: Context, id: str, command: Command) -> None:
    with suppress(Refusal):  # another worker came first, or the tournament was cancelled
        await orders.submit(context, context.tournaments, id, Order(SERVICE, command))
