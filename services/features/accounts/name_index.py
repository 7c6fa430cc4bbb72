"""Lists people in order of name."""

from typing import NamedTuple

from events.redis.keys import Shard
from events.store import indexes
from events.store.omissions import Omissions
from services.features.accounts import directory, labels
from services.features.accounts.directory import ADOPTED, INDEX, SEPARATOR, Identity
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.http.paging import Page, cut

_LAST = chr(0x10FFFF)


class Named(NamedTuple):
    id: str
    name: str


async def page(context: Context, prefix: str, cursor: str, limit: int) -> Page[Named]:
    """Players whose names start with `prefix`. The cursor is the id of the last player on the page before."""
    start, omissions = directory.sort_key(prefix), Omissions(context.database)
    above = max(start, await _member_of(context, cursor)) if cursor else start
    members = await indexes.members(
        context.database, [INDEX], most=limit + 1, above=above, below=start + _LAST, omissions=omissions
    )
    ids, following = cut([member.rpartition(SEPARATOR)[2] for member in members], limit)
    found = await labels.of(context, ids)
    return Page([Named(id, found.name(id)) for id in ids], following, omissions.any)


async def _member_of(context: Context, player: str) -> str:
    if not ((identity := await directory.read(context.database, player)) and identity.name):
        raise NotFound("There is no such player.")
    return directory.member(player, identity.name)


async def mend(context: Context, shard: Shard, identities: dict[str, Identity]) -> int:
    """Makes a shard's index agree with its identities. Returns how many entries were wrong or missing."""
    database = context.database
    found = set(await database.call(shard, "ZRANGE", shard.index(INDEX), 0, -1))
    misplaced = found - set(await database.call(shard, "ZRANGEBYSCORE", shard.index(INDEX), 0, 0))
    wanted = {directory.member(id, one.name).encode() for id, one in identities.items() if one.name}
    mended = 0
    for entry in (found ^ wanted) | misplaced:
        player = entry.decode(errors="replace").rpartition(SEPARATOR)[2]
        if player in identities:
            # This writes the entry for the name as it is by now, in case the player has just been renamed.
            await directory.update(database, player, lambda same: same, stale=[entry])
        elif entry in found and not await _is_current(context, shard, player, entry):
            await database.call(shard, "ZREM", shard.index(INDEX), entry)
        mended += 1
    return mended


async def _is_current(context: Context, shard: Shard, player: str, entry: bytes) -> bool:
    """Whether an entry is that of a player who has registered since the identities were read."""
    [identity] = await directory.read_in(context.database, shard, [player]) if player != ADOPTED else [None]
    return identity is not None and directory.member(player, identity.name).encode() == entry
