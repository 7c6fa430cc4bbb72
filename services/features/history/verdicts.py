"""The verdict on one game of a running service. It can take many seconds, so it runs in a child process."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from io import BytesIO

from msgspec import json

from events.log.export_reader import read_log
from events.log.record import Record
from events.store.archive.errors import BadSegment
from services.audit.verify import verify
from services.features.history import exports
from services.platform.context import Context
from services.platform.settings import Settings
from services.platform.settings.redis_checks import durable_database


def of_game(settings: Settings, table_id: str, game: int) -> bytes:
    """The verdict on a spectator's export, as JSON."""
    database = durable_database(settings, logs=False)
    context = Context(settings, database, (), serves_players=True)
    with asyncio.Runner() as runner:
        try:
            first_line, pages = runner.run(exports.log(context, table_id, None, game))
            header, _ = read_log(BytesIO(first_line))
            return json.encode(verify(header, _fetched(runner, pages)))
        except BadSegment as error:
            raise BadSegment(str(error)) from None  # the subclasses of BadSegment can't be pickled
        finally:
            runner.run(database.close())


def _fetched(runner: asyncio.Runner, pages: AsyncIterator[list[Record]]) -> Iterator[Record]:
    async def following() -> list[Record]:
        return await anext(pages, [])

    while page := runner.run(following()):
        yield from page
