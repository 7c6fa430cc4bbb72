"""Finds players by how their names look, through the claims in `name_claims.py`.

A claim is in another shard than the identity, so whoever gives a player a name writes its claims first.
`claim_all` writes the claims of identities that are stored already.
"""

from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial

from events.redis.keys import SHARDS
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.accounts import adoption, directory, name_claims, name_index
from services.features.accounts.confusables import skeleton_version, skeletons
from services.features.accounts.directory import Identity
from services.platform.context import Context
from services.platform.feature import Rebuilt


async def claimants(context: Context, name: str, omissions: Omissions | None = None) -> list[str]:
    """The ids of the players who may hold a name that looks like this one."""
    found: set[str] = set()
    for key in skeletons(name):
        with omissions or nullcontext():
            found.update(await name_claims.claimants(context.database, key))
    return sorted(found)


async def lacks_claims(context: Context) -> bool:
    """Whether a shard that is up has no claims yet, or has claims from another version of the skeletons."""
    is_complete = partial(name_claims.is_complete, context.database, version=skeleton_version())
    return not all((await Omissions(context.database).from_each(is_complete)).values())


async def claim_all(context: Context) -> int:
    """Claims and indexes every name that any person holds. Returns how many entries were missing or wrong."""
    written = 0
    for shard in SHARDS:
        identities: dict[str, Identity] = {}
        async for page in directory.everyone_in(context.database, shard):
            identities |= page
        written += sum(await all_of(identities.items(), partial(_claim, context)))
        written += await name_index.mend(context, shard, identities)
    await name_claims.mark_complete(context.database, skeleton_version())
    return written


async def withdraw_claims(
    context: Context, player: str, names: Iterable[str], kept: Iterable[str] = ()
) -> None:
    """Withdraws the claims of these names, but for any that the `kept` names need too."""
    await name_claims.withdraw(context.database, player, _skeletons_of(names) - _skeletons_of(kept))


async def rebuild(context: Context, report: Rebuilt) -> None:
    if await adoption.is_needed(context):
        await adoption.run(context)
    for shard in SHARDS:
        report.removed += await name_claims.mend(context.database, shard)
    report.written += await claim_all(context)


async def _claim(context: Context, entry: tuple[str, Identity]) -> int:
    player, identity = entry
    return await name_claims.add(context.database, player, _skeletons_of(identity.names))


def _skeletons_of(names: Iterable[str]) -> set[str]:
    return {key for name in names for key in skeletons(name)}
