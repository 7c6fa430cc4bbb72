"""Notes the due times and index entries that Redis holds, under the streams that they claim to come from."""

from collections import defaultdict
from dataclasses import dataclass, field

from engine.messages import Lane
from events.redis.database import Database
from events.redis.keys import Stream
from events.store import repair
from events.store.indexes import IndexEntry
from services.features.accounts import name_claims
from services.features.registry import PROJECTIONS

_BY_FAMILY = {family: projection for projection in PROJECTIONS for family in projection.families}


@dataclass
class Entries:
    """One stream's entries in sorted sets. An index entry's score is 0 when it is sound."""

    dues: dict[str, float] = field(default_factory=dict)
    indexed: dict[IndexEntry, float] = field(default_factory=dict)


async def survey(database: Database, key: repair.Key, found: defaultdict[str, Entries]) -> int:
    """Notes a key's entries under their streams. Removes, and counts, what no append could have written."""
    if await repair.drop_if_mistyped(database, key):
        return 1
    if key.text == key.shard.name_claims:
        return await name_claims.mend(database, key.shard)
    if key.family in repair.NAMED_AFTER_A_STREAM:
        if Stream.named(key.name).shard != key.shard:
            await repair.drop(database, key)
            return 1
        found.setdefault(key.name, Entries())
    if key.family not in ("due", "index"):
        return 0
    removed = 0
    for raw, score in (await repair.scores(database, key)).items():
        member = raw.decode(errors="replace")
        if (owner := _owner(key, member)) is None:
            break
        if member.encode() != raw or Stream.named(owner).shard != key.shard:
            await repair.remove(database, key, raw)
            removed += 1
        elif key.family == "due":
            found[owner].dues[key.name] = score
        else:
            found[owner].indexed[IndexEntry(key.name, member)] = score
    return removed


def _owner(key: repair.Key, member: str) -> str | None:
    """The stream that an entry came from. None in a lane or an index that only a newer version knows."""
    if key.family == "due":
        return member if key.name in tuple(Lane) else None
    if projection := _BY_FAMILY.get(key.name.partition(":")[0]):
        return projection.source.stream(projection.stream_id(IndexEntry(key.name, member))).name
    return None
