"""Streams of commits. Each commit is one stream entry, whose id is the number of its last record."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from enum import Enum
from itertools import chain
from secrets import token_hex

from msgspec import Struct

from events import scripts
from events.database import Database
from events.keys import Stream
from events.record import Head, Kept, decode_commit, encode_commit

Commit = list[Kept]

ORIGIN_LENGTH = 8
_PAGE = 256  # commits; small enough that one reader doesn't hold up the shared connection


class Listing(Struct, frozen=True):
    """An entry in one of a shard's indexes, which are sorted by member."""

    index: str
    member: str


class Derived(Struct, frozen=True):
    """What changes beside a stream when it does. A lane whose time is None has nothing due."""

    dues: Mapping[str, int | None] = {}
    listed: Sequence[Listing] = ()
    unlisted: Sequence[Listing] = ()


class Append(Enum):
    DONE = b"appended"
    CONFLICT = b"conflict"
    STALLED = b"stalled"
    """It was decided seconds ago, so its time can't be trusted."""
    UNINDEXED = b"unindexed"
    """The stream's receipts are missing, and must be restored first."""


_OUTCOMES = {outcome.value: outcome for outcome in Append}


class Repeat(Struct, frozen=True):
    """The command was applied before, by the commit that ends at `seq`."""

    seq: int


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.origin = token_hex(ORIGIN_LENGTH // 2).encode()
        """Marks this store's announcements, so that it can ignore their echo."""

    def own_channel(self, stream: Stream) -> str:
        """Listen here only while listening to the stream. Then this store's commits needn't echo back."""
        return f"{stream.key}@{self.origin.decode()}"

    async def append(
        self,
        stream: Stream,
        after: Head,
        commit: Commit,
        derived: Derived,
        receipts: Sequence[str] = (),
        once: str = "",
    ) -> Append | Repeat:
        """Atomically appends, notes `receipts`, updates what is derived and announces the commit.

        Nothing happens unless `after` is the stream's head, nor if there is already a receipt for `once`.
        """
        last = commit[-1].public
        keys, changes = _changes(stream, derived)
        args = (stream.name, after.hash, last.seq, last.hash, last.at, encode_commit(commit), self.origin)
        # In a Cluster, a listener may be on a replica, where the primary can't count it.
        own = "" if self._database.topology.is_cluster is not False else self.own_channel(stream)
        reply = await self._database.run(
            stream.shard, scripts.APPEND, keys, (*args, own, once, len(receipts), *receipts, *changes)
        )
        return Repeat(reply) if isinstance(reply, int) else _OUTCOMES[reply]

    async def rederive(self, stream: Stream, head: Head, derived: Derived) -> bool:
        """Updates what is derived, if `head` is still the stream's head."""
        keys, changes = _changes(stream, derived)
        args = (stream.name, head.hash, *changes)
        return bool(await self._database.run(stream.shard, scripts.REDERIVE, keys, args))

    async def receipt(self, stream: Stream, once: str) -> Repeat | Append | None:
        """A repeat, `UNINDEXED`, or None if the command is new."""
        seq, complete = await self._database.call(stream.shard, "HMGET", stream.receipts, once, "")
        return Repeat(int(seq)) if seq else None if complete else Append.UNINDEXED

    async def restore_receipts(self, stream: Stream, receipts: Mapping[str, int], complete: bool) -> None:
        """Pass the oldest first: where two commits claim a receipt, it belongs to the earlier."""
        fields = {**receipts, "": 0} if complete else receipts
        await asyncio.gather(
            *(self._database.call(stream.shard, "HSETNX", stream.receipts, *pair) for pair in fields.items())
        )

    async def commits_from(self, stream: Stream, seq: int, most: int = _PAGE) -> list[Commit]:
        """The commit that holds record `seq`, and those after it."""
        entries = await self._database.call(stream.shard, "XRANGE", stream.key, seq, "+", "COUNT", most)
        return [decode_commit(fields[3]) for _, fields in entries]

    async def forwards(self, stream: Stream, seq: int = 1, first_page: int = _PAGE) -> AsyncIterator[Commit]:
        """The same, to the end of the stream."""
        most = min(first_page, _PAGE)
        while True:
            page = await self.commits_from(stream, seq, most)
            for commit in page:
                yield commit
            if len(page) < most:
                return
            seq, most = page[-1][-1].public.seq + 1, min(most * 2, _PAGE)

    async def backwards(self, stream: Stream, through: int | None = None) -> AsyncIterator[Commit]:
        """Newest first, from the last commit that ends at or before record `through`."""
        end, most = "+" if through is None else str(through), 8
        while True:
            entries = await self._database.call(
                stream.shard, "XREVRANGE", stream.key, end, "-", "COUNT", most
            )
            commit = []
            for _, fields in entries:
                commit = decode_commit(fields[3])
                yield commit
            if len(entries) < most:
                return
            end, most = str(commit[0].public.seq - 1), min(most * 2, _PAGE)

    async def records(self, stream: Stream, first: int, last: int) -> AsyncIterator[Kept]:
        if first > last:
            return
        async for commit in self.forwards(stream, first, first_page=(last - first) // 3 + 1):
            for kept in commit:
                if kept.public.seq >= first:
                    yield kept
                if kept.public.seq == last:
                    return

    async def record(self, stream: Stream, seq: int) -> Kept | None:
        found = chain.from_iterable(await self.commits_from(stream, seq, most=1))
        return next((kept for kept in found if kept.public.seq == seq), None)

    async def last_seq(self, stream: Stream) -> int:
        """0 if there is no record. Raises `TypeError` if something else has taken the stream's key."""
        held = await self._database.call(stream.shard, "TYPE", stream.key)
        if held not in (b"stream", b"none"):
            raise TypeError(f"its key holds a {held.decode()}, not a stream")
        last = await self._database.call(stream.shard, "XREVRANGE", stream.key, "+", "-", "COUNT", 1)
        return int(last[0][0].partition(b"-")[0]) if last else 0

    async def streams(self) -> list[Stream]:
        names = {key.partition(":log:")[2] async for key in self._database.scan("croupier:{*}:log:*")}
        return [Stream.named(name) for name in sorted(names)]


def _changes(stream: Stream, derived: Derived) -> tuple[list[str], list[str | int]]:
    shard = stream.shard
    keys = [stream.key, stream.receipts]
    changes: list[str | int] = []
    for lane, at in derived.dues.items():
        keys.append(shard.due(lane))
        changes.append("" if at is None else at)
    for listing in derived.unlisted:
        keys.append(shard.index(listing.index))
        changes.append("-" + listing.member)
    for listing in derived.listed:
        keys.append(shard.index(listing.index))
        changes.append("+" + listing.member)
    return keys, changes
