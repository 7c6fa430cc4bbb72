"""Players in order of name.

Index `names` has a member for each person: their name's key, a NUL and their id.
"""

from contextlib import suppress

from engine import unicode
from engine.names import name_key, player_ids
from engine.wallet import Wallet
from events.store import indexes
from events.store.batches import all_of
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from events.store.pacing import pace
from services.features.accounts import lookalikes
from services.platform.commit.loading import NotFound
from services.platform.commit.paging import Page, cut
from services.platform.commit.projection import NO_CHANGES, Changes, Projection
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

_INDEX = "names"
_SEPARATOR = "\0"  # sorts first, and no name holds it
_LAST = chr(0x10FFFF)


async def find(context: Context, name: str) -> Wallet | None:
    """The player who has or had this name, in any case. Raises if they may be on a shard that is down."""
    omissions, key = Omissions(context.database), _key(name, unicode.VERSIONS[-1])
    with omissions:
        if found := await first_holder(context, name):
            return found
    await lookalikes.require_claims(context, name)
    await pace()
    for claimant in await lookalikes.claimants(context, name):
        with omissions:
            holder = await lookalikes.wallet_of(context, claimant)
            if holder and any(_key(held, unicode.VERSIONS[-1]) == key for held in holder.names):
                return holder
    omissions.raise_if_any()
    return None


async def first_holder(context: Context, name: str) -> Wallet | None:
    """The player who registered under this name. It needs no index, since that name gave their id."""
    for id in player_ids(name):
        with suppress(NotFound):
            return (await context.wallets.read(id)).state
    return None


async def page(context: Context, prefix: str, cursor: str, limit: int) -> Page[Wallet]:
    """Players whose names start so. The cursor is the id of the last player on the page before."""
    after = _member((await context.wallets.read(cursor)).state) if cursor else ""
    members: set[str] = set()
    omissions = Omissions(context.database)
    for start in {_key(prefix, version) for version in unicode.VERSIONS}:
        above, below = max(start, after), start + _LAST
        members.update(
            await indexes.members(
                context.database, [_INDEX], most=limit + 1, above=above, below=below, omissions=omissions
            )
        )
    ids, following = cut([_player_id(member) for member in sorted(members)], limit)
    wallets = await all_of(ids, context.wallets.read)
    return Page([wallet.state for wallet in wallets], following, omissions.any)


def _member(wallet: Wallet) -> str:
    """A player's entry in the index.

    The key is by the version of Unicode that gave the id, so that an upgrade never changes it.
    """
    version = player_ids(wallet.name).get(wallet.id, unicode.VERSIONS[0])
    return _key(wallet.name, version) + _SEPARATOR + wallet.id


def _key(name: str, version: int) -> str:
    with unicode.using(version):
        return name_key(name)


def _player_id(member: str) -> str:
    return member.rpartition(_SEPARATOR)[2]


def _changes(before: Wallet | None, after: Wallet) -> Changes:
    if after.sponsor or (before and (before.name == after.name or _member(before) == _member(after))):
        return NO_CHANGES
    removed = [IndexEntry(_INDEX, _member(before))] if before else []
    return Changes(added=[IndexEntry(_INDEX, _member(after))], removed=removed)


PROJECTION = Projection(
    source=WALLETS, families=(_INDEX,), changes=_changes, stream_id=lambda entry: _player_id(entry.member)
)
