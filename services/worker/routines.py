"""A worker's work that belongs to no one stream: ratings and quick pairing."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count

import structlog

from events.redis.connection import Unavailable
from events.redis.database import Damaged
from events.store.archive.errors import BadSegment
from events.store.archive.reader import ArchiveReader
from events.store.reader import StreamReader
from services.features.matchmaking import pairing
from services.features.ratings import ratings
from services.platform.context import Context

_PAIR_EVERY_S, _RATE_EVERY_S = 0.5, 1.0
_CHECK_RATINGS_EVERY = 60  # rounds
_AFTER_A_FAULT_S = 10.0

log = structlog.get_logger()


async def keep_pairing(context: Context) -> None:
    await _repeat("pairing_failed", _PAIR_EVERY_S, lambda _: pairing.pair(context))


async def keep_rating(context: Context) -> None:
    database = context.database
    reader = StreamReader(database, ArchiveReader(database, context.settings.archive_url))  # it can wait

    async def rate(round: int) -> None:
        if round % _CHECK_RATINGS_EVERY == 0 and not await ratings.is_in_step(database):
            log.warning("ratings_recomputed", mended=await ratings.recompute(database, reader))
        while await ratings.advance(database, reader):
            pass

    await _repeat("rating_failed", _RATE_EVERY_S, rate)


async def _repeat(failure: str, every_s: float, work: Callable[[int], Awaitable[None]]) -> None:
    for round in count():
        try:
            await work(round)
        except Exception as error:
            if isinstance(error, BadSegment | Damaged) or not isinstance(error, Unavailable):
                log.exception(failure)
                await asyncio.sleep(_AFTER_A_FAULT_S)
        await asyncio.sleep(every_s)
