"""The types of stream that this version knows."""

from typing import Any

from engine.messages import UnknownVersion
from events.redis.keys import Stream
from services.platform.commit.journal import JOURNALS, OPERATOR_LOGS
from services.platform.commit.stream_type import StreamType
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS

STREAM_TYPES: dict[str, StreamType[Any]] = {
    one.name: one for one in (TABLES, TOURNAMENTS, WALLETS, JOURNALS, OPERATOR_LOGS)
}


def type_of(stream: Stream) -> StreamType[Any]:
    """The type of a stream. Raises `UnknownVersion` if only a newer version could have written it."""
    if stream.type not in STREAM_TYPES:
        raise UnknownVersion("this kind of stream is unknown to this version of Croupier")
    return STREAM_TYPES[stream.type]
