"""Listed tournaments by status, newest first, and the open ones of each host.

Indexes `tournaments:STATUS` and `hosted:PLAYER` have a member `CREATED_AT:TOURNAMENT` for each.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from engine.messages import UnknownVersion
from engine.tournament import Tournament
from events.store import indexes
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from services.platform.commit.projection import IndexChanges, Projection
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.context import Context
from services.platform.http.paging import Page, cut, sortable

_LISTED, _HOSTED = "tournaments", "hosted"


async def page(
    context: Context, statuses: Sequence[str], cursor: str, limit: int
) -> Page[StateAt[Tournament]]:
    names, omissions = [f"{_LISTED}:{status}" for status in statuses], Omissions(context.database)
    found = await indexes.members(
        context.database, names, most=limit + 1, below=cursor, descending=True, omissions=omissions
    )
    members, following = cut(found, limit)
    states = await read_all(context, [_id(member) for member in members], omissions)
    return Page(states, following, omissions.any)


async def hosted_by(context: Context, player: str, most: int, omissions: Omissions) -> list[str]:
    """The ids of the player's hosted tournaments that are open or running."""
    members = await indexes.members(context.database, [f"{_HOSTED}:{player}"], most=most, omissions=omissions)
    return list(map(_id, members))


async def read_all(context: Context, ids: Sequence[str], omissions: Omissions) -> list[StateAt[Tournament]]:
    """Reads these tournaments, but for any whose game this node lacks or whose shard is down."""
    return await omissions.read_each(ids, partial(_read, context))


async def _read(context: Context, id: str) -> StateAt[Tournament] | None:
    with suppress(UnknownVersion):
        return await context.tournaments.read(id)
    return None


def _id(member: str) -> str:
    return member.partition(":")[2]


def _entries(state: Tournament) -> set[IndexEntry]:
    names = [f"{_LISTED}:{state.status}"] if state.terms.listed and not state.is_unlisted else []
    names += [f"{_HOSTED}:{state.host}"] if state.status in ("open", "running") else []
    return {IndexEntry(name, f"{sortable(state.created_at)}:{state.id}") for name in names}


def _changes(before: Tournament | None, after: Tournament) -> IndexChanges:
    return IndexChanges.between(_entries(before) if before else set(), _entries(after))


PROJECTION = Projection(
    source=TOURNAMENTS,
    families=(_LISTED, _HOSTED),
    changes=_changes,
    stream_id=lambda entry: _id(entry.member),
)
