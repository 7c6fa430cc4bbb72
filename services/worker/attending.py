"""Sees to streams that were due. Each is judged from its log, so a stale or doubled lease is harmless."""

import asyncio
from collections.abc import Sequence

import structlog

from engine import table
from engine.messages import SERVICE, Command, Lane, Order, Refusal
from engine.table import Table
from engine.table.commands import CheckClocks
from engine.table.events import TurnTimedOut
from events import due
from events.database import Damaged
from events.due import Lease
from events.keys import Stream
from events.link import Unavailable
from events.record import GENESIS
from events.store import Derived
from services import metrics, orders, transfers
from services.house import House
from services.journal.kind import Folded
from services.journal.reading import NotFound
from services.worker import botting

_CHORES_IN_A_ROW = 4  # a payout and the next deal, with room to spare; any more wait for the next job
_FIRST_BACKOFF_MS = 1000
_LONGEST_BACKOFF_MS = 60_000

log = structlog.get_logger()


class Attendant:
    def __init__(self, house: House) -> None:
        self._house = house
        self.idle = asyncio.Event()
        self.idle.set()
        self._thinking = asyncio.Lock()
        self._backoffs_ms: dict[tuple[str, str], int] = {}

    async def attend(self, leases: Sequence[Lease]) -> None:
        self.idle.clear()
        # A clock is enforced only up to the latest pulse that we know of.
        shards = {Stream.named(lease.stream).shard for lease in leases if lease.lane == Lane.CLOCK}
        await asyncio.gather(*map(self._house.pulse.take, shards), return_exceptions=True)
        await asyncio.gather(*map(self._attend_alone, leases), return_exceptions=True)
        self.idle.set()

    async def _attend_alone(self, lease: Lease) -> None:
        stream, entry = Stream.named(lease.stream), (lease.lane, lease.stream)
        structlog.contextvars.bind_contextvars(**{stream.kind: stream.id}, lane=lease.lane)
        try:
            await self._see_to(stream, Lane(lease.lane))
        except Exception as error:
            if isinstance(error, Unavailable) and not isinstance(error, Damaged):
                log.warning("redis_unavailable", error=str(error))  # the lease runs out, and we try again
                return
            backoff_ms = self._backoffs_ms.get(entry, _FIRST_BACKOFF_MS)
            self._backoffs_ms[entry] = min(backoff_ms * 2, _LONGEST_BACKOFF_MS)
            log.exception("stream_failed", backoff_ms=backoff_ms)
            await due.postpone(self._house.database, lease, backoff_ms)
        else:
            self._backoffs_ms.pop(entry, None)

    async def _see_to(self, stream: Stream, lane: Lane) -> None:
        house = self._house
        try:
            await (self._see_to_table if stream.kind == house.tables.kind.name else self._see_to_wallet)(
                stream, lane
            )
        except NotFound:
            # The entry of a stream that is gone can go too. If it is there, something else is missing.
            if not await house.store.rederive(stream, GENESIS, Derived({lane: None})):
                raise

    async def _see_to_wallet(self, stream: Stream, _: Lane) -> None:
        found = await self._house.wallets.read(stream.id)
        await transfers.finish_buy_ins(self._house, found.state)
        await self._house.wallets.reschedule(stream.id, found)

    async def _see_to_table(self, stream: Stream, lane: Lane) -> None:
        house = self._house
        if lane is Lane.BOT:
            await botting.move(house, stream, self._thinking)
            return
        found = latest = await house.tables.read(stream.id)
        if lane is Lane.CLOCK:
            latest = await self._order(stream, CheckClocks()) or latest
        for _ in range(_CHORES_IN_A_ROW):
            now = (await house.pulse.recent(stream.shard)).now
            chore = next((d for d in table.due(latest.state) if d.lane is Lane.CHORE and d.at <= now), None)
            if not (chore and chore.command and (done := await self._order(stream, chore.command))):
                break
            latest = done
        if lane is Lane.TRANSFER or latest.state.outbox.keys() - found.state.outbox.keys():
            await transfers.send_home(house, latest.state)
        if latest is found:
            await house.tables.reschedule(stream.id, found)

    async def _order(self, stream: Stream, command: Command) -> Folded[Table] | None:
        try:
            committed = await orders.to_table(self._house, stream.id, Order(SERVICE, command))
        except Refusal:
            return None  # a move or another worker came first
        for event in committed.events:
            if isinstance(event, TurnTimedOut):
                metrics.CLOCK_LATENESS_SECONDS.observe((committed.folded.state.at - event.deadline) / 1000)
        log.debug("committed", command=command.TYPE, seq=committed.folded.head.seq)
        return committed.folded
