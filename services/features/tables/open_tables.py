"""The tables that a player made and that are still open.

Indexes `made:PLAYER` and `open` each have a member `CREATED_AT:TABLE`, and the answer is their overlap.
The first keeps closed tables of rules 1, which forget a creator who leaves.
"""

from engine.table import Table
from events.store import indexes
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.http.paging import sortable

_MADE, _OPEN = "made", "open"


async def count(context: Context, player: str) -> int:
    """How many open tables the player has made, in the shards that are up."""
    return await indexes.count_in_both(context.database, _made_by(player), _OPEN, Omissions(context.database))


async def made_by(context: Context, player: str, omissions: Omissions) -> list[str]:
    """The ids of the open tables that the player has made."""
    members = await indexes.in_both(context.database, _made_by(player), _OPEN, omissions)
    return [member.partition(":")[2] for member in members]


def _made_by(player: str) -> str:
    return f"{_MADE}:{player}"


def _entry(index: str, table: Table) -> IndexEntry:
    return IndexEntry(index, f"{sortable(table.created_at)}:{table.id}")


def _table_id(entry: IndexEntry) -> str:
    return entry.member.partition(":")[2]


def _changes(before: Table | None, after: Table) -> IndexChanges:
    if after.match:
        return NO_CHANGES
    if before is None:
        return IndexChanges(added=[_entry(_made_by(str(after.creator)), after), _entry(_OPEN, after)])
    if after.status == "closed" and before.status != "closed":
        made = [_entry(_made_by(maker), after)] if (maker := after.creator or after.maker) else []
        return IndexChanges(removed=[*made, _entry(_OPEN, after)])
    return NO_CHANGES


PROJECTION = Projection(source=TABLES, families=(_MADE, _OPEN), changes=_changes, stream_id=_table_id)
