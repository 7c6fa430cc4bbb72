"""Finds a player by a name that they have, or once had."""

from contextlib import suppress

from engine.wallet import Wallet
from events.store.omissions import Omissions
from events.store.pacing import pace
from services.features.accounts import directory, lookalikes
from services.features.accounts.directory import sort_key
from services.platform.context import Context
from services.platform.errors import NotFound


async def find(context: Context, name: str) -> Wallet | None:
    """The player who has or had this name, in any case. Raises if they may be in a shard that is down."""
    omissions, key = Omissions(context.database), sort_key(name)
    for number, claimant in enumerate(await lookalikes.claimants(context, name, omissions)):
        if number:
            await pace()
        with omissions, suppress(NotFound):
            identity = await directory.read(context.database, claimant)
            if identity and key in map(sort_key, identity.names):
                return (await context.wallets.read(claimant)).state
    omissions.raise_if_any()
    return None
