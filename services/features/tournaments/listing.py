"""Listed tournaments by status, newest first, and the open ones of each host.

Indexes `tournaments:STATUS` and `hosted:PLAYER` have a member `CREATED_AT:TOURNAMENT` for each.
"""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from engine.messages import UnknownVersion
from engine.tournament import Tournament
from events.store import indexes
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from services.platform.commit.projection import IndexChanges, Projection
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.context import Context
from services.platform.http.gaps import Gap, Losses, separate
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
    return replace(await read_all(context, members, omissions), next=following)


async def hosted_by(context: Context, player: str, most: int, omissions: Omissions) -> list[str]:
    """The ids of the player's hosted tournaments that are open or running."""
    members = await indexes.members(context.database, [f"{_HOSTED}:{player}"], most=most, omissions=omissions)
    return list(map(_id, members))


async def read_all(
    context: Context, members: Sequence[str], omissions: Omissions
) -> Page[StateAt[Tournament]]:
    """The tournaments that these index members or ids name.

    It leaves out any whose game this node lacks, or whose shard is down.
    """
    losses = Losses(context.reader)

    async def read(member: str) -> StateAt[Tournament] | Gap | None:
        created_at, _, id = member.rpartition(":")
        gap = Gap("tournament", int(created_at) if created_at else None, tournament=id)
        with suppress(UnknownVersion):
            return await losses.or_gap(context.tournaments.read(id), gap)
        return None

    items, lost = separate(await omissions.read_each(members, read))
    return Page(items, None, omissions.any, lost)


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
