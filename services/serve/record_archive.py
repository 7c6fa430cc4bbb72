"""Records `CROUPIER_ARCHIVE_URL` in Redis. It is a separate program, so `serve` needn't import Redis."""

import asyncio
import signal
from contextlib import suppress

from events.redis.connection import Unavailable
from events.redis.database import Database
from events.store.archive import catalog
from services.platform.settings import Settings, load


async def record(settings: Settings) -> None:
    database = Database.at(settings.redis_url)
    with suppress(Unavailable):  # the worker records it too, a little later
        await catalog.record_url(database, settings.archive_url)
    await database.close()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(record(load()))
