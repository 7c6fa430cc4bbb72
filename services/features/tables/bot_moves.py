"""Makes a bot's move, through the same commit path as a person's."""

import asyncio
from random import Random

import structlog
from msgspec.structs import replace

from engine.messages import Order, Refusal
from engine.table import Table, scheduling
from engine.table.hosting import bots, playing
from events.store.due import LEASE_MS
from services.platform import orders
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.work.kinds import NotYet

log = structlog.get_logger()


async def make_next(context: Context, found: StateAt[Table]) -> None:
    """Makes a bot's move. Bots think one at a time, on a thread, so that commits go on meanwhile."""
    stream, thinking = TABLES.stream(found.state.id), context.shared(_thinking)
    must_wait = thinking.locked()
    async with thinking:
        latest = await context.tables.read(stream.id) if must_wait else found
        table, now = latest.state, (await context.clock.recent(stream.shard)).now
        due = scheduling.next_bot(table)
        if due is None or due[0] > now:
            return
        seat = table.seats[due[1]]
        chosen = await asyncio.to_thread(bots.choose, table, seat.seat, Random())
    try:
        await orders.to_table(
            context, stream.id, Order(seat.player, replace(chosen, turn=playing.open_turn(table, seat)))
        )
    except Refusal as refusal:
        log.debug("bot_refused", code=refusal.code)
        raise NotYet(LEASE_MS) from None  # if another command caused the refusal, its due time is kept


def _thinking(_: Context) -> asyncio.Lock:
    return asyncio.Lock()
