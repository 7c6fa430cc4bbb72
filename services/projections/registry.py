"""Every projection. Commits and `rebuild` both work from this list."""

from typing import Any

from services.commit.projection import Projection
from services.projections import (
    history,
    lobby,
    names,
    open_tables,
    paused_tables,
    rated_games,
    results,
    tournaments,
)

PROJECTIONS: tuple[Projection[Any], ...] = (
    lobby.PROJECTION,
    open_tables.PROJECTION,
    paused_tables.PROJECTION,
    results.PROJECTION,
    history.PROJECTION,
    names.PROJECTION,
    rated_games.PROJECTION,
    tournaments.PROJECTION,
)
