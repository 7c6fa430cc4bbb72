"""Works out from a stream's records all that ought to be derived from it."""

from collections.abc import Sequence
from typing import Any

from events.log.record import GENESIS
from events.redis.keys import Stream
from events.store.reader import StreamReader
from services.platform.commit.projection import Projection, changes
from services.platform.commit.registry import type_of
from services.platform.rebuild.survey import Entries

_IF_ARCHIVED = "; if it was archived, run this again with CROUPIER_ARCHIVE_URL"


class Fold:
    """What should be derived from one stream, as far as it has been read: entries, keys and named streams."""

    def __init__(self, reader: StreamReader, projections: Sequence[Projection[Any]], stream: Stream) -> None:
        self.stream = stream
        self.head = GENESIS
        self.entries = Entries()
        self.keys: dict[bytes, int] = {}
        self.peers: set[str] = set()
        self.state: Any = None
        self._reader = reader
        self._projections = [one for one in projections if one.source.name == stream.type]

    async def catch_up(self) -> None:
        async for commit in self._reader.forwards(self.stream, self.head.seq + 1):
            stream_type = type_of(self.stream)
            if commit[0].public.seq != self.head.seq + 1:
                raise ValueError(
                    f"record {self.head.seq + 1} is missing{'' if self.head.seq else _IF_ARCHIVED}"
                )
            before, decision = self.state, stream_type.follow(self.state, commit)
            events, self.state = decision.events, decision.state
            self.head = commit[-1].public.head
            added, removed = changes(self._projections, before, decision, commit)
            for entry in removed:
                del self.entries.indexed[entry]
            self.entries.indexed |= dict.fromkeys(added, 0)
            for key in stream_type.idempotency_keys(events):
                self.keys.setdefault(key.encode(), self.head.seq)
            self.peers.update(stream_type.peers(events))
        if self.state is not None:
            stream_type = type_of(self.stream)
            self.entries.dues = {due.lane: due.at for due in stream_type.due(self.state)}
