"""Every projection. Commits and `rebuild` both work from this list."""

from typing import Any

from services.features.accounts import names
from services.features.history import history, results
from services.features.moderation import paused_tables
from services.features.ratings import rated_games
from services.features.tables import lobby, open_tables
from services.features.tournaments import listing
from services.platform.commit.projection import Projection

PROJECTIONS: tuple[Projection[Any], ...] = (
    lobby.PROJECTION,
    open_tables.PROJECTION,
    paused_tables.PROJECTION,
    results.PROJECTION,
    history.PROJECTION,
    names.PROJECTION,
    rated_games.PROJECTION,
    listing.PROJECTION,
)
