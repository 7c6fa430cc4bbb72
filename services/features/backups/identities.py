"""Makes a restored directory of names agree with the restored wallets, and with erasures made since."""

import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress

from msgspec import msgpack

from engine.messages import SERVICE, Order
from engine.wallet.commands import Erase
from events.redis.keys import SHARDS
from events.store.batches import for_each
from events.store.copying import Contents
from services.features.accounts import directory, players
from services.features.accounts.directory import Identity
from services.features.backups import files
from services.features.backups.files import File
from services.platform import orders
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

_CLOCKS_DIFFER_MS = 60_000  # generous, since going over an erasure again does no harm


async def reconcile(context: Context, restored: File, unreadable: Collection[str]) -> None:
    """Frees the names that have no wallet, and has a worker finish each erasure that the backup lacks.

    Those are the erasures that overlapped the backup, and those that the folder's later backups show.
    """
    about, erased_later = restored.about(), _erased_after(restored)

    async def check(entry: tuple[str, Identity]) -> None:
        player, identity = entry
        stream = WALLETS.stream(player)
        if player in erased_later and identity != directory.ERASED:
            await players.forget_names(context, player, identity := directory.ERASED)
        if stream.name in unreadable:
            return
        if not await context.reader.last_seq(stream):
            if stream.name not in about.left_out:
                await players.forget_names(context, player, leaving=None)
        elif identity == directory.ERASED:
            wallet = (await context.wallets.read(player)).state
            # The backup's other documents may be from before an erasure that its wallet calls finished.
            if not wallet.erased or wallet.at > about.began_at - _CLOCKS_DIFFER_MS:
                await orders.to_wallet(context, player, Order(SERVICE, Erase()))

    for shard in SHARDS:
        async for page in directory.everyone_in(context.database, shard):
            await for_each(page.items(), check)


def _erased_after(restored: File) -> set[str]:
    """The players whom later backups in the same folder show as erased. Damaged files are passed over."""
    erased: set[str] = set()
    for file in files.listed(restored.path.parent):
        if file.number > restored.number and file.is_whole():
            with suppress(sqlite3.Error), closing(sqlite3.connect(file.uri, uri=True)) as database:
                for key in map(directory.key, SHARDS):
                    query = "SELECT contents FROM documents WHERE key = ? AND contents NOT NULL"
                    for [packed] in database.execute(query, [key]):
                        words = msgpack.decode(packed, type=Contents).words
                        erased.update(directory.erased_in(dict(zip(words[::2], words[1::2], strict=True))))
    return erased
