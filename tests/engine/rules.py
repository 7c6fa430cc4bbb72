"""Makes new tables and tournaments under an earlier version of their rules."""

from contextlib import contextmanager
from unittest.mock import patch

from engine.table import versions as table_versions
from engine.tournament import versions as tournament_versions


@contextmanager
def under_rules(table, tournament=1):
    with (
        patch.object(table_versions, "newest", lambda: table_versions.RULESETS[table]),
        patch.object(tournament_versions, "newest", lambda: tournament_versions.RULESETS[tournament]),
    ):
        yield
