"""Finds a player by a name that they have, or once had."""

from contextlib import suppress

from engine import unicode
from engine.names import next_player_id, player_ids
from engine.wallet import Wallet
from events.store.omissions import Omissions
from events.store.pacing import pace
from services.features.accounts import lookalikes
from services.features.accounts.name_index import sort_key
from services.platform.context import Context
from services.platform.errors import NotFound


async def find(context: Context, name: str) -> Wallet | None:
    """The player who has or had this name, in any case. Raises if they may be on a shard that is down."""
    omissions, key = Omissions(context.database), sort_key(name, unicode.VERSIONS[-1])
    with omissions:
        if found := await first_holder(context, name):
            return found
    await pace()
    for claimant in await lookalikes.claimants(context, name):
        with omissions:
            holder = await lookalikes.wallet_of(context, claimant)
            if holder and any(sort_key(held, unicode.VERSIONS[-1]) == key for held in holder.names):
                return holder
    omissions.raise_if_any()
    return None


async def first_holder(context: Context, name: str) -> Wallet | None:
    """The player who registered under this name. No index is needed, since their id follows from the name."""
    for id in player_ids(name):
        if holder := (await after_the_expired(context, id))[1]:
            return holder
    return None


async def after_the_expired(context: Context, id: str) -> tuple[str, Wallet | None]:
    """Given a name's hash, the first id for that name which is no expired guest's, and its wallet if any."""
    with suppress(NotFound):
        while (wallet := (await context.wallets.read(id)).state).expired:
            id = next_player_id(id)
        return id, wallet
    return id, None
