"""Appends commits to streams, together with the due times, index entries and keys that they imply."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from secrets import token_hex

from msgspec import Struct

from events.log.record import Commit, Head, encode_commit
from events.redis import scripts
from events.redis.database import Database
from events.redis.keys import Shard, Stream
from events.store.archive import schedule
from events.store.idempotency import fingerprint
from events.store.indexes import OUTBOX, IndexEntry
from events.store.shard_clock import ShardClock, ShardTime, estimate

ORIGIN_LENGTH = 8


class Derived(Struct, frozen=True):
    """Changes to a stream's due times and index entries. A lane whose time is None has nothing due."""

    dues: Mapping[str, int | None] = {}
    added: Collection[IndexEntry] = ()
    removed: Collection[IndexEntry] = ()
    archivable_since: int | None = None
    """From when the stream has something to archive. An earlier time that is already stored is kept."""


class Append(Enum):
    DONE = b"appended"
    CONFLICT = b"conflict"
    STALLED = b"stalled"
    """The commit's time can't be trusted: it was decided seconds ago, or before Redis's clock stepped."""
    UNINDEXED = b"unindexed"
    """The stream's idempotency keys are missing, and must be restored first."""
    ARCHIVED = b"archived"
    """The commit's position is archived already. That is a conflict, unless this append was a retry."""
    AWAY = b"away"
    """The stream is wholly archived, and must be brought back first."""


_OUTCOMES = {outcome.value: outcome for outcome in Append}
_NEEDS_CATALOG = b"needs_catalog"


class Repeat(Struct, frozen=True):
    """A command that was applied before, by the commit that ends at `seq`."""

    seq: int


class StreamWriter:
    """The one interface for changing streams, and what is derived from them."""

    def __init__(self, database: Database, clock: ShardClock | None = None) -> None:
        self._database = database
        self._clock = clock
        self.origin = token_hex(ORIGIN_LENGTH // 2).encode()
        """Marks this writer's announcements, so that its process can ignore their echo."""

    def own_channel(self, stream: Stream) -> str:
        """This process's private channel for a stream. Joining it stops the echo of its own commits."""
        return f"{stream.key}@{self.origin.decode()}"

    async def append(
        self,
        stream: Stream,
        after: Head,
        commit: Commit,
        derived: Derived,
        idempotency_keys: Sequence[str] = (),
        idempotency_key: str = "",
    ) -> Append | Repeat:
        """Atomically appends, notes `idempotency_keys`, updates what is derived and announces it.

        Nothing happens unless `after` is the stream's head, nor if it has `idempotency_key` already.
        """
        last = commit[-1].public
        keys, changes = _changes(stream, derived)
        now, offset_ms = self._estimate(stream.shard)
        decided_at = min(last.at, now)  # record times never decrease, so `last.at` may be in the future
        commit_args = last.seq, last.hash, decided_at, encode_commit(commit), self.origin
        # In a Cluster, a subscriber may be on a replica, where the primary can't count it.
        own = "" if self._database.topology.is_cluster is not False else self.own_channel(stream)
        repeat = idempotency_key, fingerprint(idempotency_key.encode()) if idempotency_key else ""
        key_args = *repeat, len(idempotency_keys), *idempotency_keys
        args = stream.name, after.hash, offset_ms, *commit_args, own, *key_args, *changes
        # While a Cluster migrates a slot, it refuses a script unless all its keys exist on one server. The
        # catalog's key may not exist, so an ordinary commit is first tried without that key.
        reply = _NEEDS_CATALOG
        if after.seq and derived.archivable_since is None:
            fewer_keys = stream.key, stream.idempotency_keys, stream.key, *keys[3:]
            reply = await self._database.run(stream.shard, scripts.APPEND, fewer_keys, args)
        if reply == _NEEDS_CATALOG:
            reply = await self._database.run(stream.shard, scripts.APPEND, keys, args)
        return Repeat(reply) if isinstance(reply, int) else _OUTCOMES[reply]

    async def rederive(self, stream: Stream, head: Head, derived: Derived) -> bool:
        """Rewrites a stream's due times and index entries. Returns False if `head` is no longer its head."""
        keys, changes = _changes(stream, derived)
        args = (stream.name, head.hash, self._estimate(stream.shard).offset_ms, *changes)
        return bool(await self._database.run(stream.shard, scripts.REDERIVE, keys, args))

    def _estimate(self, shard: Shard) -> ShardTime:
        return estimate(self._clock.latest(shard) if self._clock else None)


def _changes(stream: Stream, derived: Derived) -> tuple[list[str], list[str | int]]:
    shard = stream.shard
    keys = list(stream.script_keys)
    changes: list[str | int] = []
    for lane, at in derived.dues.items():
        keys.append(shard.due(lane))
        changes.append("" if at is None else at)
    for entry in derived.removed:
        keys.append(shard.index(entry.index))
        changes.append("-" + entry.member)
    for entry in derived.added:
        keys.append(shard.index(entry.index))
        changes.append(("!" if entry.index.startswith(OUTBOX) else "+") + entry.member)
    if derived.archivable_since is not None:
        keys.append(shard.due(schedule.LANE))
        changes.append(f"<{derived.archivable_since}")
    return keys, changes
