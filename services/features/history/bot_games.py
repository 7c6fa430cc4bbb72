"""A house bot's games. It has no index of its own, since it only ever sits at one table."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from engine.messages import MAX_INTEGER
from engine.table.values import Result
from engine.wallet import Wallet
from engine.wallet.events import BuyInSent, IskReceived, TransferMended
from services.features.history import results
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context


async def newest_first(context: Context, bot: Wallet, since: int, through: int) -> AsyncIterator[Result]:
    """The bot's games that ended from `since` to `through`."""
    table_id, left_at_seq = await _seat(context, bot)
    if not (table_id and (last := (await context.tables.read(table_id)).state.last_result)):
        return
    result_of = partial(results.of_game, context, table_id)
    newest = await _last_where(
        result_of, last.number, lambda game: game.ended_at <= through and game.first_seq < left_at_seq
    )
    for number in range(newest, 0, -1):
        if (game := await result_of(number)).ended_at < since:
            return
        if any(entrant.player == bot.id for entrant in game.players):
            yield game
        elif not (await context.tables.at(table_id, game.first_seq)).state.seat_of(bot.id):
            return  # the bot hadn't come yet


async def _seat(context: Context, bot: Wallet) -> tuple[str | None, int]:
    """The bot's table, and the number of the record there that sent its stack home, if there is one yet."""
    table_id, left_at_seq = None, MAX_INTEGER
    async for commit in context.reader.forwards(WALLETS.stream(bot.id)):
        for stored in commit:
            match WALLETS.event(bot, stored):
                case BuyInSent(table=table) | TransferMended(table=table):
                    table_id = table
                case IskReceived(transfer, vacated=True):
                    left_at_seq = int(transfer.rpartition(".")[2])
    return table_id, left_at_seq


async def _last_where(
    result_of: Callable[[int], Awaitable[Result]], last: int, holds: Callable[[Result], bool]
) -> int:
    """Searches by halves for the last game of which something holds, as it does of all before. 0 if none."""
    low, middle = 0, last
    while low < last:
        low, last = (middle, last) if holds(await result_of(middle)) else (low, middle - 1)
        middle = (low + last + 1) // 2
    return low
