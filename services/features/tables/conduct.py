"""What silences and mutes forbid at a table. They are no facts of a game, so the engine has neither."""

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


async def why_unwelcome(context: Context, table: Table, player: str) -> Refusal | None:
    """Refuses a seat if there is a mute, either way, between the player and the host or anyone seated."""
    others = {*_staying(table), *filter(None, [table.host])}
    if await mutes.has_muted_any(context, player, others):
        return mutes.own_mute("somebody at this table")
    if await mutes.muters_among(context, player, others):
        return Forbidden("unwelcome", "You can't sit at this table just now.")
    return None


async def sit_out_beside(context: Context, table_id: str, player: str, other: str) -> None:
    """Sits a player out from the next game, if `other` has a seat too. A running game is played out."""
    table = (await context.tables.read(table_id)).state
    seat = table.seat_of(player)
    if table.match or not seat or seat.sitting_out or not {player, other} <= {*_staying(table)}:
        return
    try:
        await orders.to_table(context, table_id, Order(player, SitOut()))
    except Refusal as refusal:
        if refusal.code not in ("no_change", "not_seated", "leaving", "table_closed"):
            detail = f"To mute them you must sit out at the table that you share. {refusal.detail}"
            raise Refusal(refusal.code, detail) from None


async def require_no_muted_opponent(context: Context, table_id: str, player: str) -> None:
    """Keeps a player sitting out while somebody whom they have muted has a seat. The other plays on."""
    table = (await context.tables.read(table_id)).state
    is_free_to_choose = table.seat_of(player) is not None and not table.match
    if is_free_to_choose and await mutes.has_muted_any(context, player, _staying(table)):
        raise mutes.own_mute("somebody at this table")


def _staying(table: Table) -> list[str]:
    return [seat.player for seat in table.people if seat.seat not in table.departures]
