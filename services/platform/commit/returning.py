"""Brings a wholly archived stream back, so that its next commits and reads don't need the archive."""

from engine.messages import MAX_INTEGER
from events.log.record import Commit
from events.redis.database import Database
from events.redis.keys import Stream
from events.store.archive import catalog, returning
from events.store.archive.errors import BadSegment
from events.store.reader import StreamReader
from services.platform.commit.stream_type import State, StreamType


async def bring_back(
    database: Database, reader: StreamReader, stream_type: StreamType[State], stream: Stream, state: State
) -> None:
    """Copies back the segments from the latest snapshot on, and the idempotency keys of all segments.

    An older segment that is lost takes only its own keys with it, so that it can't shut a player out.
    """
    if (await reader.head(stream))[1]:
        return
    keys: dict[bytes, int] = {}
    recent: list[Commit] = []
    loss: BadSegment | None = None
    for id in await catalog.onwards(database, stream, 1, MAX_INTEGER):
        try:
            commits = (await reader.archive.segment(id)).commits
        except BadSegment as error:
            loss = error
            continue
        if any(stored.public.type in stream_type.beginnings for commit in commits for stored in commit):
            recent, loss = [], None
        recent += commits
        for commit in commits:
            for key in stream_type.idempotency_keys([stream_type.event(state, stored) for stored in commit]):
                keys.setdefault(key.encode(), commit[-1].public.seq)
    if loss:
        raise loss
    if recent:
        await returning.copy_back(database, stream, recent, keys)
