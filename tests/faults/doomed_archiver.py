"""Given a STEP and a REDIS_URL, this program archives as far as that step, and there dies by SIGKILL."""

import asyncio
import os
import signal
import sys
from contextlib import suppress

from events.redis.connection import Unavailable
from events.redis.database import Database
from events.store import due, idempotency
from events.store.archive import catalog
from events.store.archive.objects import ObjectStore
from services.platform.archiving.drain import drain

STEPS = {
    "leased": (due, "claim"),
    "written": (ObjectStore, "put"),
    "checked": (catalog, "trim"),
    "trimmed": (catalog, "trim"),
    "packed": (idempotency, "pack"),
}


async def archive_until(step, redis_url):
    owner, name = STEPS[step]
    real = getattr(owner, name)

    async def fatal(*arguments, **keywords):
        if step == "checked" or await real(*arguments, **keywords) is not False:
            os.kill(os.getpid(), signal.SIGKILL)
        return False

    setattr(owner, name, fatal)
    database = Database.at(redis_url)
    while True:
        with suppress(Unavailable):
            await drain(database, url=os.environ["CROUPIER_ARCHIVE_URL"])
        await asyncio.sleep(0.02)


if __name__ == "__main__":
    asyncio.run(archive_until(*sys.argv[1:]))
