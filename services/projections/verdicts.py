"""The verdict on one game of a running service. It can take many seconds, so a child process is asked."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from io import BytesIO

from msgspec import json

from events.log.export_reader import read_log
from events.log.record import Record
from events.redis.database import Database
from events.store.archive.errors import BadSegment
from services.audit.verify import verify
from services.context import Context
from services.projections import records
from services.runtime.settings import Settings

_decode_records = json.Decoder(Record).decode_lines


def of_game(settings: Settings, table_id: str, game: int) -> bytes:
    """The verdict on a spectator's export, as JSON."""
    database = Database.at(settings.redis_url, settings.replicas)
    context = Context(settings, database, (), serves_players=True)
    with asyncio.Runner() as runner:
        try:
            chunks = _fetched(runner, runner.run(records.export(context, table_id, None, game)))
            header, _ = read_log(BytesIO(next(chunks)))
            return json.encode(verify(header, (one for chunk in chunks for one in _decode_records(chunk))))
        except BadSegment as error:
            raise BadSegment(str(error)) from None  # its subclasses can't be pickled
        finally:
            runner.run(database.close())


def _fetched(runner: asyncio.Runner, chunks: AsyncIterator[bytes]) -> Iterator[bytes]:
    async def following() -> bytes:
        return await anext(chunks, b"")

    return iter(lambda: runner.run(following()), b"")
