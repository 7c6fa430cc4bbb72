"""`croupier rebuild`: makes every derived key say what the streams say. The service may be running.

What is there is noted before the streams are read. Appends write a commit and its entries in one step, so an
entry that was noted and that no commit accounts for is stale, and not merely new. Due times, index entries
and removals are written only while the stream's head is the one from which they were worked out.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from engine.messages import Lane, UnknownVersion
from events.log.record import GENESIS
from events.redis.connection import Unavailable
from events.redis.database import Damaged, Database
from events.redis.keys import SHARDS, Stream
from events.store import repair
from events.store.indexes import IndexEntry
from events.store.reader import StreamReader
from events.store.writer import Derived, StreamWriter
from services.audit.ledger.books import Progress
from services.commit.projection import changes
from services.commit.registry import type_of
from services.projections.registry import PROJECTIONS

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_AT_ONCE = 16
_ENTRIES_PER_WRITE = 500  # so that a very old table doesn't hold Redis up
_ATTEMPTS = 200

_BY_FAMILY = {family: projection for projection in PROJECTIONS for family in projection.families}


@dataclass
class Rebuilt:
    """What a rebuild did."""

    streams: int = 0
    written: int = 0
    removed: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Why each of these streams couldn't be restored."""


@dataclass
class _Derived:
    """All that is derived from one stream. An index entry's score is 0 when it is sound."""

    dues: dict[str, float] = field(default_factory=dict)
    entries: dict[IndexEntry, float] = field(default_factory=dict)
    keys: dict[bytes, bytes] = field(default_factory=dict)


async def rebuild(database: Database, progress: Progress = lambda *_: None) -> Rebuilt:
    reader, report = StreamReader(database), Rebuilt()
    found: defaultdict[str, _Derived] = defaultdict(_Derived)
    async for removed in _each(await repair.keys(database), lambda key: _survey(database, key, found)):
        report.removed += removed
    streams = await reader.streams()
    report.streams = len(streams)

    # Before any clock is due again, or a worker could enforce one that ran out while the service was down.
    newest = 0
    async for at in _each(streams, lambda stream: _last_time(reader, stream)):
        newest = max(newest, at)
    if newest:
        async for revived, dropped in _each(SHARDS, lambda shard: repair.revive(database, shard, newest)):
            report.written += revived
            report.removed += dropped

    async def restore(name: str) -> None:
        try:
            await _restore(database, reader, Stream.named(name), found.pop(name, _Derived()), report)
        except Damaged as error:
            report.failures[name] = str(error)
        except Unavailable:
            raise
        except Exception as error:  # a damaged record can trip a fold in any way
            report.failures[name] = str(error) if isinstance(error, UnknownVersion) else repr(error)

    names, done = sorted(found.keys() | {stream.name for stream in streams}), 0
    async for _ in _each(names, restore):
        done += 1
        progress(done, len(names))
    return report


async def _survey(database: Database, key: repair.Key, found: defaultdict[str, _Derived]) -> int:
    """Notes a key's entries under their streams. Removes, and counts, what no append could have written."""
    if await repair.drop_if_mistyped(database, key):
        return 1
    if key.family == repair.IDEMPOTENCY_KEYS:
        if Stream.named(key.name).shard != key.shard:
            await repair.drop(database, key)
            return 1
        found.setdefault(key.name, _Derived())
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
            found[owner].entries[IndexEntry(key.name, member)] = score
    return removed


def _owner(key: repair.Key, member: str) -> str | None:
    """The stream that an entry came from. None in a lane or an index that only a newer version knows."""
    if key.family == "due":
        return member if key.name in tuple(Lane) else None
    if projection := _BY_FAMILY.get(key.name.partition(":")[0]):
        return projection.source.stream(projection.stream_id(IndexEntry(key.name, member))).name
    return None


async def _last_time(reader: StreamReader, stream: Stream) -> int:
    try:
        last = await reader.record(stream, await reader.last_seq(stream))
    except (TypeError, ValueError, LookupError, RecursionError):
        return 0  # it is reported when its turn comes
    return last.public.at if last else 0


class _Fold:
    """What ought to be derived from a stream, as far as it has been read."""

    def __init__(self, reader: StreamReader, stream: Stream) -> None:
        self.head = GENESIS
        self.derived = _Derived()
        self._reader = reader
        self._stream = stream
        self._projections = [one for one in PROJECTIONS if one.source.name == stream.type]
        self._state: Any = None

    async def catch_up(self) -> None:
        async for commit in self._reader.forwards(self._stream, self.head.seq + 1):
            stream_type = type_of(self._stream)
            if commit[0].public.seq != self.head.seq + 1:
                raise ValueError(f"record {self.head.seq + 1} is missing")
            before, events = self._state, []
            for stored in commit:
                events.append(stream_type.event(self._state, stored))
                self._state = stream_type.evolve(self._state, events[-1])
            self.head = commit[-1].public.head
            added, removed = changes(self._projections, before, self._state)
            for entry in removed:
                del self.derived.entries[entry]
            self.derived.entries |= dict.fromkeys(added, 0)
            for key in stream_type.idempotency_keys(events):
                self.derived.keys.setdefault(key.encode(), b"%d" % self.head.seq)
        if self._state is not None:
            self.derived.dues = {due.lane: due.at for due in type_of(self._stream).due(self._state)}


async def _restore(
    database: Database, reader: StreamReader, stream: Stream, found: _Derived, report: Rebuilt
) -> None:
    await reader.last_seq(stream)  # refuses a key that is no stream
    found.keys = await repair.idempotency_keys(database, stream)
    fold = _Fold(reader, stream)
    await fold.catch_up()
    wanted = fold.derived

    # The mark of completeness goes last, since appends trust the keys from then on.
    complete = {repair.COMPLETE: b"0"} if fold.head.seq else {}
    wrong = (pair for pair in (wanted.keys | complete).items() if found.keys.get(pair[0]) != pair[1])
    while batch := dict(islice(wrong, _ENTRIES_PER_WRITE)):
        await repair.set_idempotency_keys(database, stream, batch)
        report.written += len(batch)

    async def at_the_head(write: Callable[[], Awaitable[bool]]) -> None:
        for _ in range(_ATTEMPTS):
            if await write():
                return
            await fold.catch_up()
        raise ValueError("its head is never the one that was read: it is damaged, or too busy")

    async def remove_keys(keys: list[bytes]) -> bool:
        stale = [k for k in keys if k not in wanted.keys and not (k == repair.COMPLETE and fold.head.seq)]
        done = not stale or await repair.remove_idempotency_keys(database, stream, fold.head, stale)
        report.removed += len(stale) * done
        return done

    async def rederive(lanes: Iterable[str], entries: list[IndexEntry]) -> bool:
        dues = {lane: int(wanted.dues[lane]) if lane in wanted.dues else None for lane in lanes}
        missing = [entry for entry in entries if entry in wanted.entries]
        stale = [entry for entry in entries if entry not in wanted.entries]
        done = await StreamWriter(database).rederive(stream, fold.head, Derived(dues, missing, stale))
        removed = len(stale) + list(dues.values()).count(None)
        report.removed += removed * done
        report.written += (len(dues) + len(entries) - removed) * done
        return done

    # What is the same in both was right when it was noted, and any append since has kept it so.
    lanes = {lane for lane, _ in found.dues.items() ^ wanted.dues.items()}
    entries = {entry for entry, _ in found.entries.items() ^ wanted.entries.items()}
    for keys in _batches(found.keys.keys() - wanted.keys.keys(), _ENTRIES_PER_WRITE):
        await at_the_head(partial(remove_keys, keys))
    for some in _batches(entries, _ENTRIES_PER_WRITE):
        await at_the_head(partial(rederive, (), some))
    if lanes:
        await at_the_head(partial(rederive, lanes, []))


async def _each(items: Iterable[Item], work: Callable[[Item], Awaitable[Outcome]]) -> AsyncIterator[Outcome]:
    """Works on a few items at a time, so that they share round trips without crowding out the service."""
    for batch in _batches(items, _AT_ONCE):
        for outcome in await asyncio.gather(*map(work, batch), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome


def _batches(items: Iterable[Item], size: int) -> Iterable[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
