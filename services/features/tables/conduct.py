"""What silences and mutes forbid at a table. They are no facts of a game, so the engine has neither."""

from msgspec import UNSET

from engine.messages import Command, Forbidden, Order, Refusal
from engine.table import Table
from engine.table.commands import SitOut
from services.features.accounts import mutes, silence
from services.features.tables import free_text
from services.platform import orders
from services.platform.context import Context


async def require_no_words(context: Context, table_id: str, player: str, command: Command) -> None:
    """Refuses a command in which a silenced player has put text of their own."""
    words = free_text.in_command(command)
    if words and await silence.is_silenced(context, player):
        table = (await context.tables.read(table_id)).state
        if not words <= free_text.offered_at(table, player, command):
            raise silence.refusal("send text of your own. Leave it out, or choose from what is offered")


async def make_way(context: Context, table: Table, player: str, buy_in: int) -> Refusal | None:
    """Call this before a player sits down. It returns a refusal, or sits out those who have muted them.

    Sitting down first at somebody else's public table gives no right to it. Otherwise one player could mute
    everybody, and close every such table by taking a seat there.
    """
    others = {*_staying(table), *filter(None, [table.host])}
    if await mutes.has_muted_any(context, player, others):
        return mutes.own_mute("somebody at this table")
    muters = await mutes.muters_among(context, player, others)
    unwelcome = Forbidden("unwelcome", "You can't sit at this table just now.")
    if player != table.host and not muters.isdisjoint(_keepers(table)):
        return unwelcome
    if muters and (balance := (await context.wallets.read(player)).state.balance) < buy_in:
        return Refusal("insufficient_funds", f"That takes {buy_in:,} ISK, and you have {balance:,}.")
    try:
        for muter in muters:
            await sit_out(context, table.id, muter)
    except Refusal:
        return unwelcome
    return None


async def sit_out(context: Context, table_id: str, player: str) -> None:
    """Sits a player out from the next game. A game that is under way is played to its end."""
    try:
        await orders.to_table(context, table_id, Order(player, SitOut()))
    except Refusal as refusal:
        if refusal.code != "no_change":
            raise


async def require_no_muted_opponent(context: Context, table_id: str, player: str) -> None:
    """Keeps a player sitting out while somebody whom they have muted has a seat. The other plays on."""
    if await sits_with_muted(context, (await context.tables.read(table_id)).state, player):
        raise mutes.own_mute("somebody at this table")


async def sits_with_muted(context: Context, table: Table, player: str) -> bool:
    """False at a tournament's table, where mutes don't count."""
    is_free_to_choose = table.seat_of(player) is not None and not table.match
    return is_free_to_choose and await mutes.has_muted_any(context, player, _staying(table))


def _keepers(table: Table) -> set[str | None]:
    """Whose mutes keep others from a seat: the host's, and those of people who are playing one another.

    At a table that is by invitation, the mutes of everyone seated do.
    """
    if table.settings.invited is not UNSET:
        return {table.host, *_staying(table)}
    playing = [table.seats[seat].player for seat in table.people_in_game]
    return {table.host, *playing} if len(playing) > 1 else {table.host}


def _staying(table: Table) -> list[str]:
    return [seat.player for seat in table.people if seat.seat not in table.departures]
