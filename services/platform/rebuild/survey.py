"""Reads the derived entries that Redis holds, for `rebuild` to compare with the streams."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.messages import Lane
from events.redis.database import Database
from events.redis.keys import Stream
from events.store import repair
from events.store.batches import all_of
from events.store.indexes import IndexEntry
from services.platform.commit import outbox
from services.platform.feature import Feature, Rebuilt, projections_of
from services.platform.telemetry import presence
from services.platform.work.kinds import DocumentWork


@dataclass
class Entries:
    """One stream's entries in sorted sets. An index entry's score is 0 when it is sound."""

    dues: dict[str, float] = field(default_factory=dict)
    indexed: dict[IndexEntry, float] = field(default_factory=dict)


class DerivedEntries:
    """The due times and index entries in Redis, by the name of the stream that each claims to come from."""

    def __init__(self, database: Database, features: Sequence[Feature]) -> None:
        self.by_stream: defaultdict[str, Entries] = defaultdict(Entries)
        self._database = database
        self._projections = {family: one for one in projections_of(features) for family in one.families}
        self._types = {family: type for feature in features for family, type in feature.derived_keys.items()}
        for consumer in (one for feature in features for one in feature.consumers):
            self._types |= consumer.key_types
        self._documents = {
            work.kind for one in features for work in one.work if isinstance(work, DocumentWork)
        }

    async def read(self, report: Rebuilt) -> None:
        """Notes every entry, and removes any that no append could have written."""
        keys = await repair.keys(self._database, self._types | {presence.FAMILY: "zset"})
        report.removed += sum(await all_of(keys, self._read_key))

    async def _read_key(self, key: repair.DerivedKey) -> int:
        if await repair.drop_if_mistyped(self._database, key):
            return 1
        if key.family in repair.NAMED_AFTER_A_STREAM:
            if Stream.named(key.name).shard != key.shard:
                await repair.drop(self._database, key)
                return 1
            self.by_stream.setdefault(key.name, Entries())
        if key.family not in ("due", "index"):
            return 0
        removed = 0
        for raw, score in (await repair.scores(self._database, key)).items():
            member = raw.decode(errors="replace")
            if (owner := self._owner(key, member)) is None:
                continue
            if member.encode() != raw or Stream.named(owner).shard != key.shard:
                await repair.remove(self._database, key, raw)
                removed += 1
            elif key.family == "due":
                self.by_stream[owner].dues[key.name] = score
            else:
                self.by_stream[owner].indexed[IndexEntry(key.name, member)] = score
        return removed

    def _owner(self, key: repair.DerivedKey, member: str) -> str | None:
        """The stream that an entry came from. None for a document's, or in an unknown lane or index."""
        if key.family == "due":
            return (
                member
                if key.name in tuple(Lane) and member.partition(":")[0] not in self._documents
                else None
            )
        if key.name == outbox.INDEX:
            return outbox.stream_of(member)
        if projection := self._projections.get(key.name.partition(":")[0]):
            return projection.source.stream(projection.stream_id(IndexEntry(key.name, member))).name
        return None
