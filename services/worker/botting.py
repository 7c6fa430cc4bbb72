"""Makes a bot's move, through the same commit path as a person's."""

import asyncio
from random import Random

import structlog
from msgspec.structs import replace

from engine.messages import Order, Refusal
from engine.table import bots, playing, scheduling
from events.keys import Stream
from services import orders
from services.house import House

log = structlog.get_logger()


async def move(house: House, stream: Stream, thinking: asyncio.Lock) -> None:
    """Bots take turns at `thinking`, on a thread, so that moves already chosen aren't kept waiting."""
    async with thinking:
        found = await house.tables.read(stream.id)
        table, now = found.state, (await house.pulse.recent(stream.shard)).now
        due = scheduling.next_bot(table)
        if due is None or due[0] > now:
            await house.tables.reschedule(stream.id, found)
            return
        seat = table.seats[due[1]]
        chosen = await asyncio.to_thread(bots.choose, table, seat.seat, Random())
    try:
        answer = replace(chosen, turn=playing.open_turn(table, seat))
        await orders.to_table(house, stream.id, Order(seat.player, answer))
    except Refusal as refusal:
        # Whatever came first has set the due time. If nothing did, the lease runs out and we try again.
        log.debug("bot_refused", code=refusal.code)
