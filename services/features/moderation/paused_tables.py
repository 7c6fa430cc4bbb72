"""The tables that the operator has paused, listed or not, so that none is forgotten.

Index `paused` has each one's id. A pause that the players agreed to ends by itself, and is left out.
"""

from engine.table import Table
from events.store import indexes
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.commit.tables import TABLES
from services.platform.context import Context

_INDEX = "paused"


async def ids(context: Context, most: int, omissions: Omissions) -> list[str]:
    return await indexes.members(context.database, [_INDEX], most=most, omissions=omissions)


def _changes(before: Table | None, after: Table) -> IndexChanges:
    if before is None or before.is_paused_by_operator == after.is_paused_by_operator:
        return NO_CHANGES
    entries = [IndexEntry(_INDEX, after.id)]
    return IndexChanges(added=entries) if after.is_paused_by_operator else IndexChanges(removed=entries)


PROJECTION = Projection(
    source=TABLES, families=(_INDEX,), changes=_changes, stream_id=lambda entry: entry.member
)
