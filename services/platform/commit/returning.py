"""Brings a wholly archived stream back, so that its next commits and reads don't need the archive."""

from engine.messages import MAX_INTEGER
from events.log.record import Commit
from events.redis.database import Database
from events.redis.keys import Stream
from events.store import idempotency
from events.store.archive import catalog, returning
from events.store.archive.errors import BadSegment
from events.store.archive.segment import SegmentId
from events.store.batches import each
from events.store.reader import StreamReader
from services.platform.commit.stream_type import State, StreamType


async def bring_back(
    database: Database, reader: StreamReader, stream_type: StreamType[State], stream: Stream, state: State
) -> None:
    """Copies back the segments from the latest snapshot on, and the idempotency keys of all segments.

    An older segment that is lost takes only its own keys with it, so that it can't shut a player out.
    """
    if await reader.is_in_redis(stream):
        return
    keys: dict[bytes, int] = {}
    recent: list[Commit] = []
    loss = ""

    async def commits_or_loss(id: SegmentId) -> list[Commit] | str:
        try:
            return (await reader.archive.segment(id)).commits
        except BadSegment as error:
            return str(error)

    async for commits in each(await catalog.onwards(database, stream, 1, MAX_INTEGER), commits_or_loss):
        if isinstance(commits, str):
            loss = commits
            continue
        if any(stored.public.type in stream_type.beginnings for commit in commits for stored in commit):
            recent, loss = [], ""
        recent += commits
        for commit in commits:
            for key in stream_type.idempotency_keys([stream_type.event(state, stored) for stored in commit]):
                keys.setdefault(key.encode(), commit[-1].public.seq)
    if loss:
        raise BadSegment(loss)
    if recent:
        await returning.copy_back(database, stream, recent, idempotency.packed(keys))
