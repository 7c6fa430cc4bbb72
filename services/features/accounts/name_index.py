"""The index of people in order of name.

Index `names` has a member for each person: their name's key, a NUL and their id.
"""

from engine import unicode
from engine.names import name_key, player_ids
from engine.wallet import Wallet
from events.redis.database import Damaged, Database
from events.redis.keys import Shard
from events.store import indexes
from events.store.batches import all_of
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.http.gaps import Gap, Losses, separate
from services.platform.http.paging import Page, cut

_INDEX = "names"
_SEPARATOR = "\0"  # sorts before every other character, and can't occur in a name
_LAST = chr(0x10FFFF)


async def page(context: Context, prefix: str, cursor: str, limit: int) -> Page[Wallet]:
    """Players whose names start with `prefix`. The cursor is the id of the last player on the page before."""
    after = await _member_of(context, cursor) if cursor else ""
    members: set[str] = set()
    omissions = Omissions(context.database)
    for start in {sort_key(prefix, version) for version in unicode.VERSIONS}:
        above, below = max(start, after), start + _LAST
        members.update(
            await indexes.members(
                context.database, [_INDEX], most=limit + 1, above=above, below=below, omissions=omissions
            )
        )
    ids, following = cut([_player_id(member) for member in sorted(members)], limit)
    losses = Losses(context.reader)
    found = await all_of(ids, lambda id: losses.or_gap(context.wallets.read(id), Gap("wallet", player=id)))
    wallets, lost = separate(found)
    return Page([wallet.state for wallet in wallets], following, omissions.any, lost)


async def ids_in(database: Database, shard: Shard) -> list[str]:
    """The id of every person in a shard. It is one command, since a rename could hide someone from paging."""
    members = await database.call(shard, "ZRANGE", shard.index(_INDEX), 0, -1)
    return [_player_id(member.decode(errors="replace")) for member in members]


async def _member_of(context: Context, player: str) -> str:
    """A player's entry in the index. If their wallet is lost, their shard's index is searched for it."""
    try:
        return _member((await context.wallets.read(player)).state)
    except (NotFound, Damaged):
        shard = WALLETS.stream(player).shard
        async for found in context.database.scan_key(shard, "ZSCAN", shard.index(_INDEX)):
            for member in found:
                if _player_id(text := member.decode(errors="replace")) == player:
                    return text
        raise


def _member(wallet: Wallet) -> str:
    """A player's entry in the index.

    The key uses the version of Unicode under which the id was made, so that an upgrade never changes it.
    """
    version = player_ids(wallet.name).get(wallet.id, unicode.VERSIONS[0])
    return sort_key(wallet.name, version) + _SEPARATOR + wallet.id


def sort_key(name: str, version: int) -> str:
    with unicode.using(version):
        return name_key(name)


def _player_id(member: str) -> str:
    return member.rpartition(_SEPARATOR)[2]


def _changes(before: Wallet | None, after: Wallet) -> IndexChanges:
    if after.expired:
        return IndexChanges(removed=[IndexEntry(_INDEX, _member(after))])
    if after.sponsor or (before and (before.name == after.name or _member(before) == _member(after))):
        return NO_CHANGES
    removed = [IndexEntry(_INDEX, _member(before))] if before else []
    return IndexChanges(added=[IndexEntry(_INDEX, _member(after))], removed=removed)


PROJECTION = Projection(
    source=WALLETS, families=(_INDEX,), changes=_changes, stream_id=lambda entry: _player_id(entry.member)
)
