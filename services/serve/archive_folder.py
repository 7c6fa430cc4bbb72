"""The archive that `serve` keeps in its data folder, unless it is given another."""

import asyncio
from contextlib import suppress
from pathlib import Path

from events.redis.connection import Unavailable
from events.redis.database import Database
from events.store.archive import catalog
from services.serve import folders


def prepare(data_folder: Path) -> str:
    """Makes the folder, for its owner alone, and gives its URL."""
    folder = data_folder / "archive"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise folders.unusable(folder, error) from None
    return folder.as_uri()


def record(redis_url: str, archive_url: str) -> None:
    """Tells Redis where the archive is now. A data folder that was copied still names the original's."""

    async def record() -> None:
        database = Database.at(redis_url)
        with suppress(Unavailable):  # the worker records it too, a little later
            await catalog.record_url(database, archive_url)
        await database.close()

    asyncio.run(record())
