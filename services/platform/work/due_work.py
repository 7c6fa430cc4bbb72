"""Runs a job's due work. Each stream is judged from its log, so a stale or doubled lease is harmless."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import structlog

from engine.messages import Lane, UnknownVersion
from engine.wallet import Wallet
from events.log.record import GENESIS
from events.redis.connection import Unavailable
from events.redis.database import Damaged
from events.redis.keys import Stream
from events.store import due
from events.store.due import Lease
from events.store.writer import Derived
from services.features.moderation import bans
from services.features.tables import table_work
from services.features.tables.bot_moves import BotMoves
from services.features.tables.throttle import Throttle
from services.features.tournaments import tournament_work
from services.features.wallets import transfers
from services.platform.commit.loading import NotFound
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

Handler = Callable[[Context, Stream, StateAt[Any]], Awaitable[None]]
"""Does what is due for one stream in one lane, and leaves its due times up to date."""

_FIRST_BACKOFF_MS = 1000
_LONGEST_BACKOFF_MS = 60_000

log = structlog.get_logger()


class DueWork:
    """Hands each leased stream to the handler for its type and lane. One that fails backs off alone."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._handlers: dict[tuple[str, str], Handler] = {
            (TABLES.name, Lane.CLOCK): table_work.enforce_clocks,
            (TABLES.name, Lane.CHORE): table_work.settle_and_deal,
            (TABLES.name, Lane.TRANSFER): table_work.finish_transfers,
            (TABLES.name, Lane.BOT): BotMoves().make_next,
            (TOURNAMENTS.name, Lane.CHORE): tournament_work.start_and_open_tables,
            (TOURNAMENTS.name, Lane.TRANSFER): tournament_work.pay_out,
            (WALLETS.name, Lane.TRANSFER): _finish_buy_ins,
            (WALLETS.name, Lane.CHORE): bans.enforce,
        }
        self._throttle = Throttle(context)
        self.idle = asyncio.Event()
        self.idle.set()
        self._backoffs_ms: dict[tuple[str, str], int] = {}

    async def run(self, leases: Sequence[Lease]) -> None:
        self.idle.clear()
        # A clock is enforced only up to the latest heartbeat that we know of.
        shards = {Stream.named(lease.stream).shard for lease in leases if lease.lane == Lane.CLOCK}
        await self._context.clock.read_each(shards)
        await asyncio.gather(*map(self._run_one, leases), return_exceptions=True)
        self.idle.set()

    async def _run_one(self, lease: Lease) -> None:
        stream, entry = Stream.named(lease.stream), (lease.lane, lease.stream)
        structlog.contextvars.bind_contextvars(**{stream.type: stream.id, "lane": lease.lane})
        try:
            await self._handle(stream, lease.lane)
        except Exception as error:
            if isinstance(error, Unavailable) and not isinstance(error, Damaged):
                log.warning("redis_unavailable", error=str(error))  # the lease runs out, and we try again
                return
            backoff_ms = self._backoffs_ms.get(entry, _FIRST_BACKOFF_MS)
            self._backoffs_ms[entry] = min(backoff_ms * 2, _LONGEST_BACKOFF_MS)
            log.exception("stream_failed", backoff_ms=backoff_ms)
            await due.postpone(self._context.database, lease, backoff_ms)
        else:
            self._backoffs_ms.pop(entry, None)

    async def _handle(self, stream: Stream, lane: str) -> None:
        try:
            if (handler := self._handlers.get((stream.type, lane))) is None:
                raise UnknownVersion(f"this work on a {stream.type} is unknown to this version of Croupier")
            found = await self._context.committer(stream).read(stream.id)
            if await self._throttle.admits(stream, lane, found):
                await handler(self._context, stream, found)
        except (NotFound, UnknownVersion):
            # The entry of a stream that is gone can go too. If the stream is there, the work is still owed.
            if not await self._context.writer.rederive(stream, GENESIS, Derived({lane: None})):
                raise


async def _finish_buy_ins(context: Context, stream: Stream, found: StateAt[Wallet]) -> None:
    await transfers.complete(context, transfers.from_wallet(found.state))
    await context.wallets.reschedule(stream.id, found)
