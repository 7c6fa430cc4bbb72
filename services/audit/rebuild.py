"""Makes every derived key say what the streams say. The service may be running.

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
from events import repair
from events.database import Damaged, Database
from events.keys import SHARDS, Stream
from events.link import Unavailable
from events.record import GENESIS
from events.store import Derived, Listing, Store
from services.audit.ledger import Progress
from services.audit.ledger_reading import KINDS
from services.journal.tables import TABLES
from services.journal.wallets import NAME_SEPARATOR, NAMES_INDEX, WALLETS

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_AT_ONCE = 16
_ENTRIES_PER_WRITE = 500  # so that a very old table doesn't hold Redis up
_ATTEMPTS = 200


@dataclass
class Rebuilt:
    streams: int = 0
    written: int = 0
    removed: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Why each of these streams couldn't be restored."""


@dataclass
class _Entries:
    """All that is derived from one stream. A listing's score is 0 when it is sound."""

    dues: dict[str, float] = field(default_factory=dict)
    listings: dict[Listing, float] = field(default_factory=dict)
    receipts: dict[bytes, bytes] = field(default_factory=dict)


async def rebuild(database: Database, progress: Progress = lambda *_: None) -> Rebuilt:
    store, report = Store(database), Rebuilt()
    found: defaultdict[str, _Entries] = defaultdict(_Entries)
    async for removed in _each(await repair.keys(database), lambda key: _survey(database, key, found)):
        report.removed += removed
    streams = await store.streams()
    report.streams = len(streams)

    # Before any clock is due again, or a worker could enforce one that ran out while the service was down.
    newest = 0
    async for at in _each(streams, lambda stream: _last_time(store, stream)):
        newest = max(newest, at)
    if newest:
        async for revived, dropped in _each(SHARDS, lambda shard: repair.revive(database, shard, newest)):
            report.written += revived
            report.removed += dropped

    async def restore(name: str) -> None:
        try:
            await _restore(database, store, Stream.named(name), found.pop(name, _Entries()), report)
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


async def _survey(database: Database, key: repair.Key, found: defaultdict[str, _Entries]) -> int:
    """Notes a key's entries under their streams. Removes, and counts, what no append could have written."""
    if await repair.drop_if_mistyped(database, key):
        return 1
    if key.family == "receipts":
        if Stream.named(key.name).shard != key.shard:
            await repair.drop(database, key)
            return 1
        found.setdefault(key.name, _Entries())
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
            found[owner].listings[Listing(key.name, member)] = score
    return removed


def _owner(key: repair.Key, member: str) -> str | None:
    """The stream that an entry speaks of. None in a lane or an index that only a newer version knows."""
    if key.family == "due":
        return member if key.name in tuple(Lane) else None
    if key.name == NAMES_INDEX:
        return f"{WALLETS.name}:{member.rpartition(NAME_SEPARATOR)[2]}"
    match key.name.partition(":"):
        case "results", _, table:
            return f"{TABLES.name}:{table}"
        case "lobby" | "history" | "unlisted-history" | "made" | "open", _, _:
            return f"{TABLES.name}:{member.partition(':')[2].partition(':')[0]}"
    return None


async def _last_time(store: Store, stream: Stream) -> int:
    try:
        last = await store.record(stream, await store.last_seq(stream))
    except (TypeError, ValueError, LookupError, RecursionError):
        return 0  # it is reported when its turn comes
    return last.public.at if last else 0


class _Fold:
    """What ought to be derived from a stream, as far as it has been read."""

    def __init__(self, store: Store, stream: Stream) -> None:
        self.head = GENESIS
        self.entries = _Entries()
        self._store = store
        self._stream = stream
        self._state: Any = None

    async def catch_up(self) -> None:
        async for commit in self._store.forwards(self._stream, self.head.seq + 1):
            if (kind := KINDS.get(self._stream.kind)) is None:
                raise UnknownVersion("this kind of stream is unknown to this version of Croupier")
            if commit[0].public.seq != self.head.seq + 1:
                raise ValueError(f"record {self.head.seq + 1} is missing")
            before, events = self._state, []
            for kept in commit:
                events.append(kind.event(self._state, kept))
                self._state = kind.evolve(self._state, events[-1])
            self.head = commit[-1].public.head
            listed, unlisted = kind.listings(before, self._state)
            for listing in unlisted:
                del self.entries.listings[listing]
            self.entries.listings |= dict.fromkeys(listed, 0)
            for receipt in kind.receipts(events):
                self.entries.receipts.setdefault(receipt.encode(), b"%d" % self.head.seq)
        if self._state is not None:
            self.entries.dues = {due.lane: due.at for due in KINDS[self._stream.kind].due(self._state)}


async def _restore(
    database: Database, store: Store, stream: Stream, found: _Entries, report: Rebuilt
) -> None:
    await store.last_seq(stream)  # refuses a key that is no stream
    found.receipts = await repair.receipts(database, stream)
    fold = _Fold(store, stream)
    await fold.catch_up()
    wanted = fold.entries

    # The mark of completeness goes last, since appends trust the receipts from then on.
    complete = {repair.COMPLETE: b"0"} if fold.head.seq else {}
    wrong = (pair for pair in (wanted.receipts | complete).items() if found.receipts.get(pair[0]) != pair[1])
    while batch := dict(islice(wrong, _ENTRIES_PER_WRITE)):
        await repair.set_receipts(database, stream, batch)
        report.written += len(batch)

    async def at_the_head(write: Callable[[], Awaitable[bool]]) -> None:
        for _ in range(_ATTEMPTS):
            if await write():
                return
            await fold.catch_up()
        raise ValueError("its head is never the one that was read: it is damaged, or too busy")

    async def forget(names: list[bytes]) -> bool:
        stale = [
            n for n in names if n not in wanted.receipts and not (n == repair.COMPLETE and fold.head.seq)
        ]
        done = not stale or await repair.forget_receipts(database, stream, fold.head, stale)
        report.removed += len(stale) * done
        return done

    async def rederive(lanes: Iterable[str], listings: list[Listing]) -> bool:
        dues = {lane: int(wanted.dues[lane]) if lane in wanted.dues else None for lane in lanes}
        listed = [listing for listing in listings if listing in wanted.listings]
        unlisted = [listing for listing in listings if listing not in wanted.listings]
        done = await store.rederive(stream, fold.head, Derived(dues, listed, unlisted))
        removed = len(unlisted) + list(dues.values()).count(None)
        report.removed += removed * done
        report.written += (len(dues) + len(listings) - removed) * done
        return done

    # What is the same in both was right when it was noted, and any append since has kept it so.
    lanes = {lane for lane, _ in found.dues.items() ^ wanted.dues.items()}
    listings = {listing for listing, _ in found.listings.items() ^ wanted.listings.items()}
    for names in _batches(found.receipts.keys() - wanted.receipts.keys(), _ENTRIES_PER_WRITE):
        await at_the_head(partial(forget, names))
    for some in _batches(listings, _ENTRIES_PER_WRITE):
        await at_the_head(partial(rederive, (), some))
    if lanes:
        await at_the_head(partial(rederive, lanes, []))


async def _each(items: Iterable[Item], work: Callable[[Item], Awaitable[Outcome]]) -> AsyncIterator[Outcome]:
    """A few at a time, so that they share round trips without crowding out the service."""
    for batch in _batches(items, _AT_ONCE):
        for outcome in await asyncio.gather(*map(work, batch), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome


def _batches(items: Iterable[Item], size: int) -> Iterable[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
