"""Refuses new players and tables while Redis is nearly full, so that running games can go on."""

from events.redis.keys import Stream
from services.platform.context import Context
from services.platform.errors import NoRoom

_FULLEST_FOR_NEW_STREAMS = 0.9


async def require_room(context: Context, stream: Stream) -> None:
    """Raises `NoRoom` if this stream would be a new one, on a server that is nearly full."""
    is_nearly_full = (await context.memory.read(stream.shard)).fullness >= _FULLEST_FOR_NEW_STREAMS
    if is_nearly_full and not await context.reader.last_seq(stream):
        raise NoRoom("The service is too full for new players and tables just now. Try again soon.")
