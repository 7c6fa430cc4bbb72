"""Players in order of name.

Index `names` has a member for each person: their name's key, a NUL and their id.
"""

from contextlib import suppress
from functools import partial

from engine import unicode
from engine.names import name_key, player_ids
from engine.wallet import Wallet
from events.redis.keys import Key
from events.store import indexes
from events.store.documents import Document
from events.store.indexes import IndexEntry
from services.commit.loading import NotFound
from services.commit.projection import NO_CHANGES, Changes, Projection
from services.commit.wallets import WALLETS
from services.context import Context
from services.projections import lookalikes
from services.projections.paging import Page, cut
from services.runtime.batches import all_of

_INDEX = "names"
_SEPARATOR = "\0"  # sorts first, and no name holds it
_LAST = chr(0x10FFFF)
_BACKFILL_PAGE = 256


async def find(context: Context, name: str) -> Wallet | None:
    """The player who has or had this name, in any case."""
    if found := await first_holder(context, name):
        return found
    key = _key(name, unicode.VERSIONS[-1])
    for holder in await lookalikes.holders(context, name):
        if any(_key(held, unicode.VERSIONS[-1]) == key for held in holder.names):
            return holder
    return None


async def first_holder(context: Context, name: str) -> Wallet | None:
    """The player who registered under this name. It needs no index, since that name gave their id."""
    for id in player_ids(name):
        with suppress(NotFound):
            return (await context.wallets.read(id)).state
    return None


async def backfill_lookalikes(context: Context) -> None:
    """Adds the players who registered before that index did. Once all are in, this costs one read."""
    progress = Document(context.database, Key.named("backfill:lookalikes"), str, "")
    while (done := await progress.read()) != _LAST:
        members = await indexes.members(context.database, [_INDEX], most=_BACKFILL_PAGE, above=done)
        await all_of(map(_player_id, members), partial(lookalikes.add, context))
        await progress.update(partial(max, members[-1] if members else _LAST))


async def page(context: Context, prefix: str, cursor: str, limit: int) -> Page[Wallet]:
    """Players whose names start so. The cursor is the id of the last player on the page before."""
    after = _member((await context.wallets.read(cursor)).state) if cursor else ""
    members: set[str] = set()
    for start in {_key(prefix, version) for version in unicode.VERSIONS}:
        above, below = max(start, after), start + _LAST
        members.update(
            await indexes.members(context.database, [_INDEX], most=limit + 1, above=above, below=below)
        )
    ids, following = cut([_player_id(member) for member in sorted(members)], limit)
    wallets = await all_of(ids, context.wallets.read)
    return Page([wallet.state for wallet in wallets], following)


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
