"""Takes an erased player out of everything, by the commands that they could have sent themselves.

So erasing costs what leaving does, and never voids a game that the player is losing.
"""

from contextlib import suppress

from engine.messages import Order, Refusal
from engine.table.commands import Close, Leave
from engine.table.house_rules.commands import NameDealer
from engine.tournament.commands import Withdraw
from engine.wallet import Wallet
from events.redis.keys import Stream
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.matchmaking import challenges, seeks
from services.features.moderation import bans
from services.features.tables import dealers, open_tables
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.context import Context
from services.platform.errors import NotFound


async def leave_everything(context: Context, wallet: Wallet, omissions: Omissions) -> dict[str, int] | None:
    """Returns the last record of each stream that was left, or None if something can't be left yet.

    That is a table that the operator has paused, or a seek whose table is being made.
    """
    is_seeking = True
    with omissions, suppress(Refusal):
        await seeks.end(context, wallet.id)
        is_seeking = False
    await challenges.refuse_all(context, wallet.id, omissions)
    await bans.cancel_unstarted(context, wallet.id, omissions)
    to_send = {TABLES.stream(id): Order(wallet.id, Leave()) for id in wallet.tables}
    to_send |= {TOURNAMENTS.stream(id): Order(wallet.id, Withdraw()) for id in wallet.tournaments}
    through: dict[str, int] = {}

    async def leave(stream: Stream) -> None:
        with omissions:
            if await _has_left(context, stream, to_send[stream]):
                through[stream.name] = await context.reader.last_seq(stream)

    await all_of(to_send, leave)
    await _close_empty_tables(context, wallet.id, omissions)
    is_dealer = not await _resign_as_dealer(context, wallet.id, omissions)
    return None if is_seeking or is_dealer or len(through) < len(to_send) else through


async def _has_left(context: Context, stream: Stream, order: Order) -> bool:
    try:
        with suppress(NotFound):
            await orders.submit(context, context.committer(stream), stream.id, order)
    except Refusal as refusal:
        return refusal.code != "table_paused"  # any other refusal says that the player is out already
    return True


async def _resign_as_dealer(context: Context, player: str, omissions: Omissions) -> bool:
    """Returns whether that is done at every table."""
    noted, done = dealers.tables_of(context, player), set()
    for id in await noted.read():
        with omissions:
            if not await _is_dealer(context, id, player) or await _has_left(
                context, TABLES.stream(id), Order(player, NameDealer(None))
            ):
                done.add(id)
    return not await noted.update(lambda found: tuple(id for id in found if id not in done))


async def _is_dealer(context: Context, table: str, player: str) -> bool:
    with suppress(NotFound):
        dealer = (await context.tables.read(table)).state.book.dealer
        return dealer is not None and dealer.player == player
    return False


async def _close_empty_tables(context: Context, host: str, omissions: Omissions) -> None:
    """Takes out of the lobby the tables that the player made, and where nobody is sitting."""
    for id in await open_tables.made_by(context, host, omissions):
        with omissions, suppress(Refusal, NotFound):
            if not (await context.tables.read(id)).state.people:
                await orders.to_table(context, id, Order(host, Close()))
