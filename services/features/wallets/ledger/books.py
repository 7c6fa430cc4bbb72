"""Accounts for all ISK, from the streams alone. It only reads, and the service may be running.

No two streams can be read at one instant. So this reads each stream to where it ended when the ledger began,
then reads further wherever a transfer's step lacks its cause. The result is a state that the service could
have been in, so its books must balance. That finishes under any load, since a cause is older than its effect.
"""

import asyncio
import heapq
from collections.abc import Iterable

from msgspec import Struct

from events.redis.keys import Stream
from events.store.batches import Progress
from events.store.reader import StreamReader
from services.features.wallets.ledger import transfers
from services.features.wallets.ledger.accounts import Leg
from services.features.wallets.ledger.reading import AccountReader
from services.features.wallets.ledger.repairs import Findings, needed
from services.features.wallets.ledger.transfers import Route
from services.platform.commit.journal import JOURNAL, OPERATOR_LOG
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS

MOST_DIFFERENCES = 1000
_PAGE = 32  # commits read from a stream at a time. Keeping the streams in step bounds the open transfers
_STREAMS_AT_ONCE = 256


class Difference(Struct, frozen=True):
    reason: str
    stream: str | None = None
    seq: int | None = None
    transfer: str | None = None
    amount: int | None = None


class WalletLine(Struct, frozen=True):
    id: str
    name: str
    seq: int
    granted: int
    balance: int


class TableLine(Struct, frozen=True):
    id: str
    name: str
    seq: int
    stacks: dict[str, int]
    """By player."""
    escrow: int


class TournamentLine(Struct, frozen=True):
    id: str
    name: str
    seq: int
    escrow: int


class TransferLine(Struct, frozen=True):
    transfer: str
    source: str
    destination: str
    amount: int


class Detail(Struct, frozen=True):
    wallets: list[WalletLine]
    tables: list[TableLine]
    in_transit: list[TransferLine]
    tournaments: list[TournamentLine]


class Books(Struct, frozen=True, kw_only=True, omit_defaults=True):
    ok: bool
    grants: int
    adjustments: int
    """What the operator's adjustments come to. It is part of `grants`, and may be negative."""
    wallets: int
    stacks: int
    escrow: int
    in_transit: int
    streams: int
    records: int
    differences: list[Difference]
    differences_left_out: int
    broken_transfers: int
    detail: Detail | None = None


async def balance(
    streams: StreamReader, *, detail: bool = False, progress: Progress = lambda *_: None
) -> Books:
    books, _ = await examine(streams, detail=detail, progress=progress)
    return books


async def examine(streams: StreamReader, *, detail: bool, progress: Progress) -> tuple[Books, Findings]:
    """Returns the books, and the repair that each broken transfer needs."""
    audit = _Audit(streams)
    await audit.read_to_the_ends(progress)
    await audit.find_causes()
    await audit.judge_transfers()
    return audit.books(detail), audit.findings


class _Audit:
    def __init__(self, streams: StreamReader) -> None:
        self._streams = streams
        self._readers: dict[str, AccountReader] = {}
        self.findings = Findings()
        self._open: dict[Route, list[Leg]] = {}
        self._broken = 0
        self._differences: list[Difference] = []
        self._left_out = 0

    async def read_to_the_ends(self, progress: Progress) -> None:
        """Reads all streams, the furthest back in time first, so a transfer's legs come close together."""
        holding_isk = (one for one in await self._streams.streams() if one not in (JOURNAL, OPERATOR_LOG))
        readers = [self._reader(stream.name) for stream in holding_isk]
        ends: list[int] = []
        for start in range(0, len(readers), _STREAMS_AT_ONCE):
            ends += await asyncio.gather(*(r.end() for r in readers[start : start + _STREAMS_AT_ONCE]))
        for reader, end in zip(readers, ends, strict=True):
            if not end and not reader.unreadable:
                self._complain(reader.stream.name, 1, "is missing: the stream is empty", None, None)
        queue = [(0, number) for number, end in enumerate(ends) if end]
        done, total = 0, sum(ends)
        while queue:
            _, number = heapq.heappop(queue)
            reader, before = readers[number], readers[number].head.seq
            # The first read takes one commit, to learn when the stream begins.
            self._match(await reader.advance(_PAGE if before else 1, ends[number]))
            if reader.is_before(ends[number]):
                heapq.heappush(queue, (reader.at, number))
            done += reader.head.seq - before
            progress(done, total)

    async def find_causes(self) -> None:
        """Reads further until each step has its cause, which may be in a stream made since we began."""
        unchecked = set(self._open)
        while unchecked:
            route = unchecked.pop()
            for name in self._awaited(route):
                reader = self._reader(name)
                end = await reader.end()
                while reader.is_before(end) and name in self._awaited(route):
                    legs = await reader.advance(1, end)
                    self._match(legs)
                    unchecked.update(map(Route.of, legs))

    async def judge_transfers(self) -> None:
        absent = self.findings.absent = await self._absent_ends()
        suspects = {route for route, legs in self._open.items() if any(transfers.faults(legs, absent))}
        by_id = await self._all_legs_of(suspects)
        for route in sorted(suspects):
            legs = self._open[route] = [leg for leg in by_id[route.transfer] if Route.of(leg) == route]
            if not (faults := list(transfers.faults(legs, absent))):
                continue
            self.findings.repairs.append(needed(route, by_id[route.transfer], transfers.sentence(*faults[0])))
            if any(self._reader(name).unreadable for name in transfers.awaited(legs)):
                continue  # the cause may be in the unreadable stream, which has been reported already
            self._broken += 1
            for leg, wrong in faults:
                reason = transfers.sentence(leg, wrong)
                self._note(Difference(reason, leg.stream, leg.seq, route.transfer, leg.amount))

    def books(self, detail: bool) -> Books:
        readers = [reader for _, reader in sorted(self._readers.items()) if reader.head.seq]
        accounts = [reader.account for reader in readers]
        grants = sum(account.granted for account in accounts)
        wallets = sum(account.balance for account in accounts)
        stacks = sum(sum(account.stacks.values()) for account in accounts)
        escrow = sum(account.escrow for account in accounts)
        in_transit = sum(map(transfers.in_transit, self._open.values()))
        if (held := wallets + stacks + escrow + in_transit) != grants:
            reason = f"{grants} ISK was granted, but {held} is held or in transit."
            self._differences.append(Difference(reason, amount=held - grants))
        return Books(
            ok=not self._differences,
            grants=grants,
            adjustments=sum(account.adjusted for account in accounts),
            wallets=wallets,
            stacks=stacks,
            escrow=escrow,
            in_transit=in_transit,
            streams=len(readers),
            records=sum(reader.head.seq for reader in readers),
            differences=self._differences,
            differences_left_out=self._left_out,
            broken_transfers=self._broken,
            detail=self._detail(readers) if detail else None,
        )

    def _detail(self, readers: list[AccountReader]) -> Detail:
        detail = Detail([], [], [], [])
        for reader in readers:
            account, heading = reader.account, (reader.stream.id, reader.account.name, reader.head.seq)
            if reader.stream.type == WALLETS.name:
                detail.wallets.append(WalletLine(*heading, account.granted, account.balance))
            elif reader.stream.type == TABLES.name:
                stacks = {account.sitters[seat]: stack for seat, stack in sorted(account.stacks.items())}
                detail.tables.append(TableLine(*heading, stacks, account.escrow))
            elif reader.stream.type == TOURNAMENTS.name:
                detail.tournaments.append(TournamentLine(*heading, account.escrow))
        for route, legs in sorted(self._open.items()):
            if amount := transfers.in_transit(legs):
                sent = next(leg for leg in legs if leg.step == "sent")
                detail.in_transit.append(TransferLine(route.transfer, sent.stream, sent.peer, amount))
        return detail

    async def _absent_ends(self) -> set[str]:
        """The streams that open transfers name, and that neither Redis nor the archive's catalog has."""
        readers = [self._reader(name) for name in {name for route in self._open for name in route.ends}]
        unread = [reader for reader in readers if not reader.head.seq]
        return {one.stream.name for one in unread if not await one.end() and not one.unreadable}

    async def _all_legs_of(self, suspects: set[Route]) -> dict[str, list[Leg]]:
        """Reads the streams again for every leg with these ids, since the first pass drops settled legs."""
        by_id: dict[str, list[Leg]] = {route.transfer: [] for route in suspects}
        for first in map(self._reader, sorted({name for route in suspects for name in route.ends})):
            again = AccountReader(self._streams, first.stream, complain=lambda *_: None)
            while again.is_before(first.head.seq):
                for leg in await again.advance(_PAGE, first.head.seq):
                    if leg.transfer in by_id:
                        by_id[leg.transfer].append(leg)
        return by_id

    def _reader(self, name: str) -> AccountReader:
        if name not in self._readers:
            self._readers[name] = AccountReader(self._streams, Stream.named(name), self._complain)
        return self._readers[name]

    def _awaited(self, route: Route) -> set[str]:
        return transfers.awaited(self._open.get(route, ()))

    def _match(self, legs: Iterable[Leg]) -> None:
        for leg in legs:
            so_far = self._open.setdefault(route := Route.of(leg), [])
            so_far.append(leg)
            if transfers.is_settled(so_far):
                del self._open[route]

    def _complain(self, stream: str, seq: int, wrong: str, transfer: str | None, amount: int | None) -> None:
        self.findings.damaged.setdefault(stream, seq)
        self._note(Difference(f"Record {seq} of {stream} {wrong}.", stream, seq, transfer, amount))

    def _note(self, difference: Difference) -> None:
        if len(self._differences) < MOST_DIFFERENCES:
            self._differences.append(difference)
        else:
            self._left_out += 1
