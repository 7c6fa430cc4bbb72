"""The lobby: listed tables by game and status, newest first.

Index `lobby:GAME:STATUS` has a member `CREATED_AT:TABLE` for each. GAME may be `any`, and STATUS `open`.
"""

import asyncio

import structlog

from engine.messages import UnknownVersion
from engine.table import Table
from events.redis.connection import Unavailable
from events.store import indexes
from events.store.indexes import IndexEntry
from services.commit.projection import NO_CHANGES, Changes, Projection
from services.commit.stream_type import StateAt
from services.commit.tables import TABLES
from services.context import Context
from services.projections.paging import Page, cut, sortable

_FAMILY = "lobby"

log = structlog.get_logger()


def entries(table: Table, status: str) -> set[IndexEntry]:
    """The table's entries when it has this status."""
    if not table.settings.listed:
        return set()
    member = f"{sortable(table.created_at)}:{table.id}"
    statuses = (status,) if status == "closed" else (status, None)
    return {IndexEntry(_index(game, s), member) for game in (table.settings.game, None) for s in statuses}


async def page(
    context: Context, game: str | None, status: str | None, cursor: str, limit: int
) -> Page[StateAt[Table]]:
    """A page of listed tables. With no `status`, all tables that aren't closed."""
    found = await indexes.members(
        context.database, [_index(game, status)], most=limit + 1, below=cursor, descending=True
    )
    members, following = cut(found, limit)
    tables = await asyncio.gather(*(_readable(context, _table_id(member)) for member in members))
    return Page([table for table in tables if table and status in (None, table.state.status)], following)


async def _readable(context: Context, table_id: str) -> StateAt[Table] | None:
    """The table, unless its game is missing or at fault. One such table mustn't close the whole lobby."""
    try:
        return await context.tables.read(table_id)
    except Unavailable:
        raise
    except UnknownVersion:
        return None
    except Exception:  # a game from another package can fail in any way
        log.exception("table_unreadable", table=table_id)
        return None


def _index(game: str | None, status: str | None) -> str:
    return f"{_FAMILY}:{game or 'any'}:{status or 'open'}"


def _table_id(member: str) -> str:
    return member.partition(":")[2]


def _changes(before: Table | None, after: Table) -> Changes:
    if before and before.status == after.status:
        return NO_CHANGES
    was, now = entries(before, before.status) if before else set(), entries(after, after.status)
    return Changes(added=now - was, removed=was - now)


PROJECTION = Projection(
    source=TABLES, families=(_FAMILY,), changes=_changes, stream_id=lambda entry: _table_id(entry.member)
)
