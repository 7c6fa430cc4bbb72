"""The migration that copies into the directory the names that earlier releases kept in wallets.

It also enters their bans in the index of bans, which they lacked.
"""

from functools import partial

import structlog

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Damaged
from events.redis.keys import SHARDS, Shard, Stream
from events.store.batches import for_each
from events.store.omissions import Omissions
from services.features.accounts import accounts, directory, name_claims
from services.features.accounts.directory import ADOPTED, Identity
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

log = structlog.get_logger()


async def is_needed(context: Context) -> bool:
    async def is_done(shard: Shard) -> bool:
        return bool(await context.database.call(shard, "HEXISTS", directory.key(shard), ADOPTED))

    return not all((await Omissions(context.database).from_each(is_done)).values())


async def run(context: Context) -> None:
    # Those releases archived no person's wallet whole, so this needn't read the bots' wallets in the archive.
    wallets = {stream async for stream in context.reader.streams_in_redis(f"{WALLETS.name}:*")}
    await for_each(wallets, partial(_adopt, context))
    await name_claims.mark_complete(context.database, "")  # so that these names are claimed next
    for shard in SHARDS:
        await context.database.run(shard, scripts.EVEN_IF_FULL, [directory.key(shard)], ("HSET", ADOPTED, 1))


async def _adopt(context: Context, stream: Stream) -> None:
    try:
        wallet = (await context.wallets.read(stream.id)).state
    except Exception as error:  # one damaged wallet must not keep the whole service from starting
        if isinstance(error, Unavailable) and not isinstance(error, Damaged):
            raise
        log.warning("wallet_unreadable", wallet=stream.id, error=repr(error))
        return
    if wallet.banned:
        index = stream.shard.index(accounts.BANNED_INDEX)
        await context.database.run(stream.shard, scripts.EVEN_IF_FULL, [index], ("ZADD", 0, wallet.id))
    if wallet.logged_name and not (wallet.sponsor or wallet.expired):
        logged = Identity(wallet.logged_name, wallet.former_names, wallet.automated)
        await directory.update(context.database, wallet.id, lambda found: found or logged)
