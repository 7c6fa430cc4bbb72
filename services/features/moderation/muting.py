"""Muting a player: storing the mute, and undoing what would still bring the two together."""

from contextlib import suppress

from engine.messages import Refusal
from events.store.omissions import Omissions
from services.features.accounts import accounts
from services.features.matchmaking import challenges, seeks
from services.features.tables import conduct
from services.platform.context import Context
from services.platform.errors import NotFound


async def set_muted(context: Context, player: str, other: str, muted: bool) -> None:
    """The player sits out before the mute is stored, so no failure leaves them playing with the other."""
    is_parting = muted and other != player
    if is_parting:
        accounts.require_room_to_mute(await accounts.of(context, player).read(), other)
        await _sit_out_at_shared_tables(context, player, other)
    account, omissions = await accounts.set_muted(context, player, other, muted), Omissions(context.database)
    with omissions:
        await seeks.note_mutes(context, player, account.muted)
    if is_parting:
        await challenges.refuse_all(context, player, omissions, other)
        with omissions, suppress(Refusal):  # again, in case either took a seat meanwhile
            await _sit_out_at_shared_tables(context, player, other)


async def _sit_out_at_shared_tables(context: Context, player: str, other: str) -> None:
    own, theirs = [(await context.wallets.read(id)).state.tables for id in (player, other)]
    for table in {*own} & {*theirs}:
        with suppress(NotFound):
            await conduct.sit_out_beside(context, table, player, other)
