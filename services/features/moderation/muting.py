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
    """It is safe to repeat, and a repeat finishes whatever a failure left undone."""
    account, omissions = await accounts.set_muted(context, player, other, muted), Omissions(context.database)
    with omissions:
        await seeks.note_mutes(context, player, account.muted)
    if muted and other != player:
        await challenges.refuse_all(context, player, omissions, other)
        for table in (await context.wallets.read(player)).state.tables:
            with omissions, suppress(Refusal, NotFound):  # the player may have just left
                if await conduct.sits_with_muted(context, (await context.tables.read(table)).state, player):
                    await conduct.sit_out(context, table, player)
