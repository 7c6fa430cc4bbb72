"""Which tables of a player's past games are still listed.

The `history` index holds games whose tables were listed when they ended. The operator may have unlisted a
table or its tournament since, so each is asked as the history is read. Nothing stored has to change then.
"""

from collections.abc import Collection, Mapping

from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.tables import lobby
from services.platform.context import Context
from services.platform.http.gaps import Gap, Losses


class Listings:
    """Finds out which tables are still listed, and asks about each only once."""

    def __init__(self, context: Context, omissions: Omissions, losses: Losses) -> None:
        self._context = context
        self._omissions = omissions
        self._losses = losses
        self._known: dict[str, bool] = {}

    async def listed_among(self, tables: Mapping[str, int]) -> Collection[str]:
        """Takes tables' ids, each with a time at which it was open, and returns those that are listed.

        A table whose records are lost counts as listed only if the lobby still has it. Any other that can't
        be read now counts as unlisted.
        """
        new = list(tables.keys() - self._known.keys())
        self._known |= zip(new, await all_of(new, lambda id: self._is_listed(id, tables[id])), strict=True)
        return {table for table in tables if self._known[table]}

    async def _is_listed(self, id: str, open_at: int) -> bool:
        with self._omissions, lobby.skipping_faults(id):
            found = await self._losses.or_gap(is_listed(self._context, id), Gap("table"))
            return await lobby.lists(self._context, id, open_at) if isinstance(found, Gap) else found
        return False


async def is_listed(context: Context, table_id: str) -> bool:
    table = (await context.tables.read(table_id)).state
    if not (table.settings.listed and table.match):
        return table.settings.listed
    return not (await context.tournaments.read(table.match.tournament)).state.is_unlisted
