"""The lobby: listed tables by game and status, newest first.

Index `lobby:GAME:STATUS` has a member `CREATED_AT:TABLE` for each. GAME may be `any`, and STATUS `open`.
Closed tables stay for good, so they are listed only under their own game, to save memory.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import structlog
from msgspec import Raw

from engine.messages import UnknownVersion
from engine.table import Table
from engine.table.hosting import registry
from engine.table.labels import NO_LABELS, Labels
from events.redis.connection import Unavailable
from events.store import indexes
from events.store.batches import each
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from services.features.tables import views
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.commit.stream_type import BULKY_BYTES, StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.http.gaps import Gap, Losses
from services.platform.http.paging import Page, cut, sortable

_FAMILY = "lobby"
_MOST_BULK_BYTES = 64 * 1024
_MOST_SEARCHED = 1000

Show = Callable[[StateAt[Table], Labels], bytes | None]
"""A function that encodes a table, given its players' labels, for a page, or returns None to leave it out."""

log = structlog.get_logger()


def entries(table: Table, status: str) -> set[IndexEntry]:
    """The lobby's index entries for a table, if it has this status."""
    if not table.settings.listed or table.match or (table.deserted and status != "closed"):
        return set()
    member = f"{sortable(table.created_at)}:{table.id}"
    if status == "closed":
        return {IndexEntry(_index(table.settings.game, status), member)}
    return {
        IndexEntry(_index(game, s), member) for game in (table.settings.game, None) for s in (status, None)
    }


async def page(
    context: Context,
    game: str | None,
    status: str | None,
    cursor: str,
    limit: int,
    show: Show,
) -> Page[Raw]:
    """A page of listed tables. With no `status`, all that aren't closed."""
    omissions, names = Omissions(context.database), _indexes(game, status)
    found = await indexes.members(
        context.database, names, most=limit + 1, below=cursor, descending=True, omissions=omissions
    )
    return await shown(
        context,
        *cut(found, limit),
        lambda table, people: show(table, people) if status in (None, table.state.status) else None,
        omissions,
    )


async def shown(
    context: Context, members: list[str], following: str | None, show: Show, omissions: Omissions
) -> Page[Raw]:
    """A page of the tables that these index members or ids name. Bulky tables end the page early."""
    items, lost, bulk = list[Raw](), list[Gap](), 0
    async for member, table, people in each(
        members, partial(_read, context, omissions, Losses(context.reader))
    ):
        with skipping_faults(_table_id(member)):
            if isinstance(table, Gap):
                lost.append(table)
            elif table and (item := show(table, people)):
                items.append(Raw(item))
                bulk += max(0, len(item) - BULKY_BYTES)
        if bulk > _MOST_BULK_BYTES and member != members[-1]:
            return Page(items, member, omissions.any, tuple(lost))
    return Page(items, following, omissions.any, tuple(lost))


async def lists(context: Context, table_id: str, open_at: int) -> bool:
    """True if the lobby has a table that was open at this time. It reads none of the table's records.

    It searches only the last tables that the shard made before then, so it can miss a very long-lived one.
    """
    found = await indexes.members(
        context.database,
        [_index(None, None), *_indexes(None, "closed")],
        most=_MOST_SEARCHED,
        below=sortable(open_at + 1),
        descending=True,
        shards=[TABLES.stream(table_id).shard],
    )
    return table_id in map(_table_id, found)


async def _read(
    context: Context, omissions: Omissions, losses: Losses, member: str
) -> tuple[str, StateAt[Table] | Gap | None, Labels]:
    created_at, _, id = member.rpartition(":")
    gap = Gap("table", int(created_at) if created_at else None, id)
    with omissions, skipping_faults(id):  # a bare id may name a tournament's table that is yet to be made
        found = await losses.or_gap(context.tables.read(id), gap, must_exist=bool(created_at))
        return (
            member,
            found,
            NO_LABELS if isinstance(found, Gap) else await views.labels_at(context, found.state),
        )
    return member, None, NO_LABELS


@contextmanager
def skipping_faults(table_id: str) -> Iterator[None]:
    """Ends the block quietly if this table's game is missing or faulty, so that it can't spoil a list."""
    try:
        yield
    except Unavailable:
        raise
    except UnknownVersion:
        pass
    except Exception:  # a game from another package can fail in any way
        log.exception("table_unreadable", table=table_id)


def _indexes(game: str | None, status: str | None) -> list[str]:
    if status == "closed" and not game:
        return [_index(one.id, status) for one in registry.games()]
    return [_index(game, status)]


def _index(game: str | None, status: str | None) -> str:
    return f"{_FAMILY}:{game or 'any'}:{status or 'open'}"


def _table_id(member: str) -> str:
    return member.rpartition(":")[2]


def _listing(table: Table) -> tuple[str, bool, bool]:
    return table.status, table.settings.listed, table.deserted


def _changes(before: Table | None, after: Table) -> IndexChanges:
    if before and _listing(before) == _listing(after):
        return NO_CHANGES
    return IndexChanges.between(
        entries(before, before.status) if before else set(), entries(after, after.status)
    )


PROJECTION = Projection(
    source=TABLES, families=(_FAMILY,), changes=_changes, stream_id=lambda entry: _table_id(entry.member)
)
