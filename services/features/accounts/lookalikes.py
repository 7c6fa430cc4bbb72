"""Players by how their names look, found through the claims in `services.features.accounts.name_claims`.

A commit can't write a claim, which is in another shard than the wallet. So whoever gives a player a name
writes its claims first, and `backfill` writes those of the wallets that were stored without any, or
under an older version of the skeletons.
"""

import asyncio
from contextlib import suppress
from contextvars import Context as TaskContext
from functools import partial
from weakref import WeakKeyDictionary

import structlog

from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS
from events.store.batches import all_of
from services.features.accounts import name_claims
from services.features.accounts.confusables import skeleton_version, skeletons
from services.platform.commit.loading import NotFound
from services.platform.context import Context

_PEOPLE = "names"  # the index that `names` keeps, whose members end in a NUL and an id
_RETRY_S = 2.0

_backfills: WeakKeyDictionary[Context, asyncio.Task[None]] = WeakKeyDictionary()

log = structlog.get_logger()


async def claimants(context: Context, name: str) -> list[str]:
    """The ids of the players who may hold a name that looks like this one. Call `require_claims` first."""
    return sorted(
        {id for key in skeletons(name) for id in await name_claims.claimants(context.database, key)}
    )


async def wallet_of(context: Context, claimant: str) -> Wallet | None:
    """A claimant's wallet, or None if their registration was never committed."""
    with suppress(NotFound):
        return (await context.wallets.read(claimant)).state
    return None


async def restore(database: Database, wallet: Wallet) -> int:
    """Claims every name that a person holds. Returns how many of the claims were missing."""
    keys = set() if wallet.sponsor else {key for name in wallet.names for key in skeletons(name)}
    return await name_claims.add(database, wallet.id, keys)


async def require_claims(context: Context, name: str) -> None:
    """Returns once the claims on names like this one are complete. Only a backfill needs every shard."""
    for key in skeletons(name):
        if not await name_claims.is_complete(
            context.database, name_claims.lock(key).shard, skeleton_version()
        ):
            await backfill(context)


async def backfill_at_start(context: Context) -> None:
    """Backfills as soon as every shard is up, so that names can still be checked when one goes down.

    It does so again if a node of the last release has registered players since, in the old index.
    """
    database = context.database
    while True:
        try:
            for shard in SHARDS:
                is_complete = await name_claims.is_complete(database, shard, skeleton_version())
                if not is_complete or await name_claims.has_old_index(database, shard):
                    return await backfill(context)
            return None
        except Unavailable:
            await asyncio.sleep(_RETRY_S)
        except Exception:  # the node can still serve games, and the next check of a name tries again
            log.exception("name_backfill_failed")
            return None


async def backfill(context: Context) -> None:
    """Writes the claims of every stored wallet. A process's callers share one run, which outlives them."""
    task = _backfills.get(context)
    if task is None or task.done():
        task = _backfills[context] = asyncio.create_task(_backfill(context), context=TaskContext())
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.shield(task)


async def _backfill(context: Context) -> None:
    for shard in SHARDS:
        # In one command, since a rename could move a player to a page that has been read.
        members = await context.database.call(shard, "ZRANGE", shard.index(_PEOPLE), 0, -1)
        ids = (member.rpartition(b"\0")[2].decode() for member in members)
        await all_of(ids, partial(_restore_player, context))
    await name_claims.mark_complete(context.database, skeleton_version())


async def _restore_player(context: Context, player: str) -> None:
    if wallet := await wallet_of(context, player):
        await restore(context.database, wallet)
