"""Finds a player by a name that they have, or once had."""

from contextlib import suppress

from engine import unicode
from engine.names import next_player_id, player_ids
from engine.wallet import Wallet
from events.redis.database import Damaged
from events.store.archive.errors import ArchiveUnavailable
from events.store.omissions import Omissions
from events.store.pacing import pace
from services.features.accounts import lookalikes
from services.features.accounts.name_index import sort_key
from services.platform.context import Context
from services.platform.errors import NotFound


async def find(context: Context, name: str) -> Wallet | None:
    """The player who has or had this name, in any case. Raises if that may be a wallet that can't be read."""
    omissions, key = Omissions(context.database), sort_key(name, unicode.VERSIONS[-1])
    likeliest, claimants, failure = player_ids(name), [], None
    with omissions:
        claimants = await lookalikes.claimants(context, name)
    # The claims come first, since the name's hash may lead to an expired guest's wallet, in the archive.
    for claimant in sorted(claimants, key=lambda id: id not in likeliest):
        if claimant not in likeliest:
            await pace()
        try:
            with omissions:
                holder = await lookalikes.wallet_of(context, claimant)
                if holder and any(sort_key(held, unicode.VERSIONS[-1]) == key for held in holder.names):
                    return holder
        except (ArchiveUnavailable, Damaged) as error:  # it may be only a look-alike's wallet
            failure = error
    with omissions:
        if found := await first_holder(context, name):
            return found
    if failure:
        raise failure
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
