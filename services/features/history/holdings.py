"""Where a player's ISK is now. The total is what their statement adds up to."""

from msgspec import Struct

from engine.messages import UnknownVersion
from engine.table import Table
from engine.table.values import VOIDED
from events.redis.connection import Unavailable
from events.store.batches import all_of
from services.platform.context import Context
from services.platform.errors import NotFound


class TableHolding(Struct, frozen=True):
    """A player's ISK at one table.

    `in_play` is what they have paid into a game that is under way, or are about to be paid for one that has
    just ended.
    """

    table: str
    stack: int
    in_play: int


class Holdings(Struct, frozen=True):
    """All of a player's ISK. `total` is the sum of every line of their statement."""

    total: int
    wallet: int
    tables: tuple[TableHolding, ...]


async def of(context: Context, player: str) -> Holdings | None:
    """None if some ISK is moving between the wallet and a table, or if either can't be read."""
    try:
        before = await context.wallets.read(player)
        tables = await all_of(before.state.tables, context.tables.read)
        after = await context.wallets.read(player)
    except (Unavailable, NotFound, UnknownVersion):
        return None
    wallet = after.state
    seats = tuple(held for table in tables if (held := _at(table.state, player)))
    is_buying_in = any(not sent.tournament for sent in wallet.outbox.values())
    if before.head != after.head or is_buying_in or len(seats) < len(tables):
        return None
    return Holdings(wallet.balance + sum(one.stack + one.in_play for one in seats), wallet.balance, seats)


def _at(table: Table, player: str) -> TableHolding | None:
    if (seat := table.seat_of(player)) is None:
        return None
    in_play = 0
    if table.was_dealt_in(seat) and (game := table.dealt).number > table.games_finished:
        in_play = game.paid[seat.seat]
    elif (table.pause or table).status == "settling" and (result := table.last_result):
        own = (one for one in result.players if one.player == player)
        in_play = sum(one.paid if result.reason == VOIDED else one.won for one in own)
    return TableHolding(table.id, seat.stack, in_play)
