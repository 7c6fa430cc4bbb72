"""Makes a bot's move, through the same commit path as a person's."""

import asyncio
from random import Random

import structlog
from msgspec.structs import replace

from engine.messages import Order, Refusal
from engine.table import Table, scheduling
from engine.table.hosting import bots, playing
from events.redis.keys import Stream
from services.platform.commit import orders
from services.platform.commit.stream_type import StateAt
from services.platform.context import Context

log = structlog.get_logger()


class BotMoves:
    """Chooses bots' moves one at a time, on a thread, so that moves already chosen aren't kept waiting."""

    def __init__(self) -> None:
        self._thinking = asyncio.Lock()

    async def make_next(self, context: Context, stream: Stream, found: StateAt[Table]) -> None:
        must_wait = self._thinking.locked()
        async with self._thinking:
            if must_wait:  # which can be long
                found = await context.tables.read(stream.id)
            table, now = found.state, (await context.clock.recent(stream.shard)).now
            due = scheduling.next_bot(table)
            if due is None or due[0] > now:
                await context.tables.reschedule(stream.id, found)
                return
            seat = table.seats[due[1]]
            chosen = await asyncio.to_thread(bots.choose, table, seat.seat, Random())
        try:
            answer = replace(chosen, turn=playing.open_turn(table, seat))
            await orders.to_table(context, stream.id, Order(seat.player, answer))
        except Refusal as refusal:
            # Whatever came first has set the due time. If nothing did, the lease runs out and we try again.
            log.debug("bot_refused", code=refusal.code)
