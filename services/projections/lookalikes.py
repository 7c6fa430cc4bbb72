"""Players by how their names look.

Index `lookalikes` has a member for each skeleton of each name that a person holds: it, a NUL and their id.
"""

from contextlib import suppress
from functools import partial

from engine.wallet import Wallet
from events.store import indexes
from events.store.indexes import IndexEntry
from events.store.writer import Derived
from services.commit.loading import NotFound
from services.commit.projection import NO_CHANGES, Changes, Projection
from services.commit.wallets import WALLETS
from services.context import Context
from services.runtime.batches import all_of
from services.runtime.confusables import skeletons

_INDEX = "lookalikes"
MOST_ALIKE = 50
"""No further name like these may be taken, so that a search always finds them all."""


async def holders(context: Context, name: str) -> list[Wallet]:
    """The players who hold a name that looks like this one."""
    ids: set[str] = set()
    for skeleton in skeletons(name):
        members = await indexes.members(
            context.database, [_INDEX], most=MOST_ALIKE, above=skeleton + "\0", below=skeleton + "\1"
        )
        ids.update(map(_player_id, members))
    return list(filter(None, await all_of(sorted(ids), partial(_wallet, context))))


async def add(context: Context, player: str) -> None:
    """Indexes a player who registered before there was this index."""
    is_done = False
    while not is_done:
        found = await context.wallets.read(player)
        derived = Derived(added=_entries(found.state))
        is_done = await context.writer.rederive(WALLETS.stream(player), found.head, derived)


async def _wallet(context: Context, player: str) -> Wallet | None:
    with suppress(NotFound):  # an entry that has outlived its wallet holds no name
        return (await context.wallets.read(player)).state
    return None


def _entries(wallet: Wallet) -> set[IndexEntry]:
    return {IndexEntry(_INDEX, f"{key}\0{wallet.id}") for name in wallet.names for key in skeletons(name)}


def _player_id(member: str) -> str:
    return member.rpartition("\0")[2]


def _changes(before: Wallet | None, after: Wallet) -> Changes:
    if after.sponsor or (before and before.name == after.name):
        return NO_CHANGES
    was, now = _entries(before) if before else set(), _entries(after)
    return Changes(added=now - was, removed=was - now)


PROJECTION = Projection(
    source=WALLETS, families=(_INDEX,), changes=_changes, stream_id=lambda entry: _player_id(entry.member)
)
