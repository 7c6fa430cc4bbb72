"""Makes one stream's derived keys agree with its records."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from typing import Any

from events.redis.keys import Stream
from events.store import idempotency, repair
from events.store.archive.errors import Uncatalogued
from events.store.archive.recovery import CatalogRecovery
from events.store.batches import batched
from events.store.idempotency import COMPLETE, Restoration
from events.store.indexes import IndexEntry
from events.store.writer import Derived
from services.platform.commit import outbox
from services.platform.commit.projection import Projection
from services.platform.context import Context
from services.platform.feature import Rebuilt
from services.platform.journal import positions, reading
from services.platform.rebuild.fold import Fold
from services.platform.rebuild.survey import Entries

_ENTRIES_PER_WRITE = 500  # so that a very old table doesn't hold Redis up
_ATTEMPTS = 200


class Restorer:
    """Restores streams, and counts in `report` what it writes and removes."""

    def __init__(self, context: Context, projections: Sequence[Projection[Any]], report: Rebuilt) -> None:
        self._context = context
        self._database = context.database
        self._reader = context.reader
        self._projections = projections
        self._report = report
        self._recovery = CatalogRecovery(context.database, context.reader.archive)
        self.absent: set[str] = set()
        """The streams that were asked for, and have no records."""

    async def restore(self, stream: Stream, found: Entries) -> set[str]:
        """Restores one stream's derived keys. Returns the other streams that its records name."""
        is_unknown = not await self._reader.last_seq(stream)  # raises if the key isn't a stream
        if is_unknown and await self._recatalog(stream):
            self._report.streams += 1
        elif is_unknown:
            self.absent.add(stream.name)
        try:
            return await self._restore(stream, found)
        except Uncatalogued:
            if not await self._recatalog(stream):
                raise ValueError("its first records are neither in Redis nor in the archive") from None
            return await self._restore(stream, found)

    async def _recatalog(self, stream: Stream) -> int:
        written = await self._recovery.restore(stream, await self._reader.first_in_redis(stream))
        self._report.written += written
        return written

    async def _restore(self, stream: Stream, found: Entries) -> set[str]:
        restoration = await Restoration.begin(self._database, stream)
        fields = await repair.idempotency_keys(self._database, stream)
        fold = Fold(self._reader, self._projections, stream)
        await fold.catch_up()
        await self._restore_keys(fold, fields, restoration)
        # An entry that matches the fold was right when it was read, and later appends have kept it right.
        lanes = {lane for lane, _ in found.dues.items() ^ fold.entries.dues.items()}
        entries = {entry for entry, _ in found.indexed.items() ^ fold.entries.indexed.items()}
        entries -= await self._left_the_outbox(entries - found.indexed.keys())
        for some in batched(entries, _ENTRIES_PER_WRITE):
            await _at_the_head(fold, partial(self._rederive, fold, (), some))
        if lanes:
            await _at_the_head(fold, partial(self._rederive, fold, lanes, []))
        return fold.peers

    async def _left_the_outbox(self, missing: set[IndexEntry]) -> set[IndexEntry]:
        """Those of a stream's outcomes that may be in the journal, or that its backfill has yet to gather."""
        context = self._context
        outcomes = {outbox.entry_in(one.member).hash: one for one in missing if one.index == outbox.INDEX}
        if not (outcomes and await reading.is_backfilled(context) and await positions.is_whole(context)):
            return set(outcomes.values())
        found = [await positions.find(context, hashes) for hashes in batched(outcomes, _ENTRIES_PER_WRITE)]
        return {outcomes[hash] for some in found for hash in some}

    async def _restore_keys(self, fold: Fold, fields: dict[bytes, bytes], restoration: Restoration) -> None:
        stream = fold.stream
        missing, spoilt = idempotency.compare(fields, fold.keys)
        if COMPLETE not in fields and not await self._reader.is_in_redis(stream):
            # A wholly archived stream's keys are dropped on purpose, so don't put absent ones back.
            missing = {key: seq for key, seq in missing.items() if key in fields}
        elif fold.head.seq and COMPLETE not in fields:
            missing[COMPLETE] = 0

        # A damaged bucket's keys are written unpacked before it is deleted, so that they are never missing.
        writer = Restoration(self._database, stream, archived_through=0) if spoilt else restoration
        for pairs in batched((pair for pair in missing.items() if pair[0] != COMPLETE), _ENTRIES_PER_WRITE):
            await writer.write(dict(pairs), replace=True)
        unclaimed = (field for field in fields if field not in fold.keys and not idempotency.is_bucket(field))
        for some in batched([*spoilt, *unclaimed], _ENTRIES_PER_WRITE):
            await _at_the_head(fold, partial(self._remove_keys, fold, {one: fields[one] for one in some}))
        if spoilt:
            await idempotency.pack(self._database, stream, restoration.archived_through)
        if COMPLETE in missing or (fold.head.seq and fields.get(COMPLETE, b"0") != b"0"):
            await restoration.complete()  # last, since appends trust the keys from then on
        self._report.written += len(missing)

    async def _remove_keys(self, fold: Fold, fields: dict[bytes, bytes]) -> bool:
        claimed = fold.keys.keys() | ({COMPLETE} if fold.head.seq else set())
        stale = {field: value for field, value in fields.items() if field not in claimed}
        done = not stale or await repair.remove_idempotency_keys(
            self._database, fold.stream, fold.head, stale
        )
        self._report.removed += len(stale) * done
        return done

    async def _rederive(self, fold: Fold, lanes: Iterable[str], entries: list[IndexEntry]) -> bool:
        wanted = fold.entries
        dues = {lane: int(wanted.dues[lane]) if lane in wanted.dues else None for lane in lanes}
        missing = [entry for entry in entries if entry in wanted.indexed]
        stale = [entry for entry in entries if entry not in wanted.indexed]
        done = await self._context.writer.rederive(fold.stream, fold.head, Derived(dues, missing, stale))
        removed = len(stale) + list(dues.values()).count(None)
        self._report.removed += removed * done
        self._report.written += (len(dues) + len(entries) - removed) * done
        return done


async def _at_the_head(fold: Fold, write: Callable[[], Awaitable[bool]]) -> None:
    for _ in range(_ATTEMPTS):
        if await write():
            return
        await fold.catch_up()
    raise ValueError("its head is never the one that was read: it is damaged, or too busy")
