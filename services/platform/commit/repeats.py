"""Finds the commit that has an idempotency key, also where Redis no longer has the stream's keys."""

from events.redis.database import Database
from events.redis.keys import Stream
from events.store import idempotency
from events.store.reader import StreamReader
from services.platform.commit import loading
from services.platform.commit.stream_type import State, StreamType

_KEYS_PER_WRITE = 500


async def find(
    database: Database, reader: StreamReader, stream_type: StreamType[State], stream: Stream, key: str
) -> int | None:
    """The last record of the commit that has this key, or None if it is new."""
    try:
        return await idempotency.look_up(database, stream, key)
    except idempotency.Incomplete:
        pass
    # A wholly archived stream's idempotency keys are dropped on purpose, so they aren't written back.
    is_in_redis = await reader.is_in_redis(stream)
    restoration = await idempotency.Restoration.begin(database, stream) if is_in_redis else None
    found: int | None = None
    batch: dict[bytes, int] = {}
    async for events, after in loading.history(reader, stream_type, stream):
        keys = stream_type.idempotency_keys(events)
        found = found or (after.head.seq if key in keys else None)
        if restoration:
            for one in keys:
                batch.setdefault(one.encode(), after.head.seq)
            if len(batch) >= _KEYS_PER_WRITE:
                await restoration.write(batch)
                batch = {}
        elif found:
            break
    if restoration:
        await restoration.write(batch)
        await restoration.complete()
    return found
