"""Records an act in the operator's log, from which it enters the journal."""

from collections.abc import Callable

from engine import operator_log
from engine.messages import Decision, Event
from engine.operator_log import OperatorLog
from events.store.shard_clock import ClockReading
from services.platform.commit.journal import OPERATOR_LOG
from services.platform.context import Context


async def record(context: Context, act: Callable[[int], Event], idempotency_key: str = "") -> Event:
    """Commits the event that `act` makes for the time. Returns it, or the earlier one that has this key."""
    made: list[Event] = []

    def decide(log: OperatorLog, time: ClockReading) -> Decision[OperatorLog]:
        made[:] = [act(max(time.now, log.at))]
        return Decision(made[:], operator_log.evolve(log, made[0]))

    is_new = not await context.reader.last_seq(OPERATOR_LOG)
    if is_new and await context.operator_log.create(
        OPERATOR_LOG.id, lambda time: decide(OperatorLog(), time)
    ):
        return made[0]
    return (await context.operator_log.commit(OPERATOR_LOG.id, decide, idempotency_key)).events[0]
