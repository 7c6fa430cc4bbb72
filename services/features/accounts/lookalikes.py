"""Finds players by how their names look, through the claims in `name_claims.py`.

A commit can't write a claim, which is in another shard than the wallet. So whoever gives a player a name
writes its claims first. `claim_all` writes the claims of wallets that are stored already.
"""

from contextlib import suppress
from functools import partial

import structlog

from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.redis.database import Damaged
from events.redis.keys import SHARDS
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.accounts import name_claims, name_index
from services.features.accounts.confusables import skeleton_version, skeletons
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.feature import Rebuilt

log = structlog.get_logger()


async def claimants(context: Context, name: str) -> list[str]:
    """The ids of the players who may hold a name that looks like this one."""
    return sorted(
        {id for key in skeletons(name) for id in await name_claims.claimants(context.database, key)}
    )


async def wallet_of(context: Context, claimant: str) -> Wallet | None:
    """A claimant's wallet, or None if their registration was never committed."""
    with suppress(NotFound):
        return (await context.wallets.read(claimant)).state
    return None


async def lacks_claims(context: Context) -> bool:
    """Whether a shard that is up has no claims yet, or has claims from another version of the skeletons."""
    is_complete = partial(name_claims.is_complete, context.database, version=skeleton_version())
    return not all((await Omissions(context.database).from_each(is_complete)).values())


async def claim_all(context: Context) -> int:
    """Claims every name that any person holds. Returns how many of the claims were missing."""
    added = 0
    for shard in SHARDS:
        added += sum(await all_of(await name_index.ids_in(context.database, shard), partial(_claim, context)))
    await name_claims.mark_complete(context.database, skeleton_version())
    return added


async def withdraw_claims(context: Context, wallet: Wallet) -> None:
    await name_claims.withdraw(context.database, wallet.id, _skeletons_of(wallet))


async def rebuild(context: Context, report: Rebuilt) -> None:
    for shard in SHARDS:
        report.removed += await name_claims.mend(context.database, shard)
    report.written += await claim_all(context)


async def _claim(context: Context, player: str) -> int:
    try:
        wallet = (await context.wallets.read(player)).state
    except Exception as error:  # one damaged wallet must not keep the whole service from starting
        if isinstance(error, Unavailable) and not isinstance(error, Damaged):
            raise
        log.warning("wallet_unreadable", wallet=player, error=repr(error))
        return 0
    return await name_claims.add(context.database, player, _skeletons_of(wallet))


def _skeletons_of(wallet: Wallet) -> set[str]:
    return {key for name in wallet.names for key in skeletons(name)}
