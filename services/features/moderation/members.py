"""Lists the club's members for staff: all of them, those who are online, or those who are banned.

Index `banned` has each banned player's id. The other lists need nothing stored of their own.
"""

import unicodedata
from itertools import chain
from typing import Literal

from engine.wallet import Wallet
from events.redis.keys import Shard
from events.store import indexes
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from events.store.pacing import pace
from services.features.accounts import directory, labels, names
from services.features.accounts.accounts import BANNED_INDEX
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.http.paging import cut

Group = Literal["all", "online", "banned"]

_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "đ": "d", "ħ": "h", "\u0131": "i", "ł": "l", "ø": "o"}
)
"""Latin letters that Unicode doesn't take apart into a plain letter and an accent."""


async def page(
    context: Context, group: Group, part: str, cursor: str, limit: int, omissions: Omissions
) -> tuple[list[str], str | None]:
    """The ids of a group's players whose names contain `part`, in order of name, and the next cursor."""
    wanted = _unaccented(directory.sort_key(part))
    above = (await _entries(context, [cursor]))[0] if cursor else ""
    if group != "all":
        entries = await _entries(context, await _ids(context, group, omissions))
        entries = [entry for entry in entries if _contains(entry, wanted)]
    elif wanted:
        entries = await _search(context, wanted, omissions)
        with omissions:
            if holder := await names.find(context, part):  # the whole of a former name finds them too
                entries += await _entries(context, [holder.id])
    else:
        entries = await indexes.members(
            context.database, [directory.INDEX], most=limit + 1, above=above, omissions=omissions
        )
    following = sorted({entry for entry in entries if entry > above})
    return cut([entry.rpartition(directory.SEPARATOR)[2] for entry in following[: limit + 1]], limit)


async def count(context: Context, group: Group, omissions: Omissions) -> int:
    if group == "online":
        return len(await _ids(context, group, omissions))
    index = BANNED_INDEX if group == "banned" else directory.INDEX
    sizes = await omissions.from_each(lambda shard: context.database.call(shard, "ZCARD", shard.index(index)))
    return sum(sizes.values())


async def _ids(context: Context, group: Literal["online", "banned"], omissions: Omissions) -> list[str]:
    async def in_shard(shard: Shard) -> list[str]:
        if group == "banned":
            return [
                id.decode()
                for id in await context.database.call(shard, "ZRANGE", shard.index(BANNED_INDEX), 0, -1)
            ]
        # A node listens on a wallet's channel for as long as its player has a socket open there.
        channels = await context.database.call(
            shard, "PUBSUB", "SHARDCHANNELS", f"{shard.prefix}*{WALLETS.name}:*"
        )
        return [channel.decode().rpartition(":")[2] for channel in channels]

    return list(chain.from_iterable((await omissions.from_each(in_shard)).values()))


async def _entries(context: Context, ids: list[str]) -> list[str]:
    """These players as the index of names would list them."""
    people, entries = await labels.of(context, ids), []
    for id in ids:
        await pace()
        entries.append(directory.member(id, people.name(id)))
    return entries


async def _search(context: Context, wanted: str, omissions: Omissions) -> list[str]:
    """The entries of the index of names that contain `wanted`. It reads the whole index."""

    async def in_shard(shard: Shard) -> list[str]:
        found: list[str] = []
        async for some in context.database.scan_key(shard, "ZSCAN", shard.index(directory.INDEX)):
            await pace()
            found += (entry for entry in map(bytes.decode, some) if _contains(entry, wanted))
        return found

    return list(chain.from_iterable((await omissions.from_each(in_shard)).values()))


def _contains(entry: str, wanted: str) -> bool:
    return wanted in _unaccented(entry.rpartition(directory.SEPARATOR)[0])


def _unaccented(key: str) -> str:
    if key.isascii():
        return key
    apart = unicodedata.normalize("NFD", key)
    return "".join(one for one in apart if not unicodedata.combining(one)).translate(_PLAIN_LETTERS)


def _changes(before: Wallet | None, after: Wallet) -> IndexChanges:
    if (before is not None and before.banned) == after.banned:
        return NO_CHANGES
    entries = [IndexEntry(BANNED_INDEX, after.id)]
    return IndexChanges(added=entries) if after.banned else IndexChanges(removed=entries)


BANS = Projection(
    source=WALLETS, families=(BANNED_INDEX,), changes=_changes, stream_id=lambda entry: entry.member
)
