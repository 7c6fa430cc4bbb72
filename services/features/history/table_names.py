"""The names of the tables and tournaments that a page of a history or a statement mentions."""

from collections.abc import Iterable
from contextlib import suppress

from engine.messages import UnknownVersion
from events.redis.connection import Unavailable
from events.store.batches import all_of
from services.features.tables import lobby, views
from services.platform.context import Context
from services.platform.errors import NotFound


async def by_id(context: Context, tables: Iterable[str], tournaments: Iterable[str] = ()) -> dict[str, str]:
    """Leaves out any name that can't be read now, since a list is still of use without it."""
    names: dict[str, str] = {}

    async def name_table(id: str) -> None:
        with suppress(Unavailable, NotFound), lobby.skipping_faults(id):
            names[id] = await views.name_of(context, (await context.tables.read_cached(id)).state)

    async def name_tournament(id: str) -> None:
        with suppress(Unavailable, NotFound, UnknownVersion):
            names[id] = (await context.tournaments.read_cached(id)).state.terms.name or ""

    await all_of(set(tables), name_table)
    await all_of(set(tournaments), name_tournament)
    return dict(sorted(names.items()))
