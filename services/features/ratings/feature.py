"""Declares the feature."""

from itertools import count

import structlog

from events.store.archive.errors import BadSegment
from events.store.archive.reader import ArchiveReader
from events.store.reader import StreamReader
from services.features.ratings import rated_games, ratings, store
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.feature import Feature, Rebuilt
from services.platform.work.kinds import Routine

_CHECK_EVERY = 60  # runs

log = structlog.get_logger()


class _Rater:
    """A worker's rating routine. It has a reader of its own, which may wait for the archive."""

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._reader = StreamReader(
            self._database, ArchiveReader(self._database, context.settings.archive_url)
        )
        self._runs = count()

    async def run(self) -> None:
        if next(self._runs) % _CHECK_EVERY == 0 and not await ratings.is_in_step(self._database):
            log.warning("ratings_recomputed", mended=await ratings.recompute(self._database, self._reader))
        while await ratings.advance(self._database, self._reader):
            pass


async def _rebuild(context: Context, report: Rebuilt) -> None:
    try:
        report.written += await ratings.recompute(context.database, context.reader)
    except (BadSegment, NotFound, ValueError) as error:
        report.failures["the ratings"] = str(error)


FEATURE = Feature(
    routes=[f"{__package__}.routes"],
    projections=[rated_games.PROJECTION],
    work=[Routine("ratings", store.SHARD, 1000, lambda context: context.shared(_Rater).run())],
    derived_keys={"ratings": "hash", "leaderboard": "zset"},
    rebuild=_rebuild,
)
