"""Which tables of a player's past games are still listed.

The `history` index holds games whose tables were listed when they ended. The operator may have unlisted a
table or its tournament since, so each is asked as the history is read. Nothing stored has to change then.
"""

from collections.abc import Collection, Iterable

from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.tables import lobby
from services.platform.context import Context


class Listings:
    """Finds out which tables are still listed, and asks about each only once."""

    def __init__(self, context: Context, omissions: Omissions) -> None:
        self._context = context
        self._omissions = omissions
        self._known: dict[str, bool] = {}

    async def listed_among(self, tables: Iterable[str]) -> Collection[str]:
        """Returns those of the tables that are listed. One that can't be read now counts as unlisted."""
        asked = set(tables)
        new = list(asked - self._known.keys())
        self._known |= zip(new, await all_of(new, self._is_listed), strict=True)
        return {table for table in asked if self._known[table]}

    async def _is_listed(self, id: str) -> bool:
        with self._omissions, lobby.skipping_faults(id):
            return await is_listed(self._context, id)
        return False


async def is_listed(context: Context, table_id: str) -> bool:
    table = (await context.tables.read(table_id)).state
    if not (table.settings.listed and table.match):
        return table.settings.listed
    return not (await context.tournaments.read(table.match.tournament)).state.is_unlisted
