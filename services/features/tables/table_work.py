"""A table's due work: time-outs, payouts, deals and transfers."""

from engine import table
from engine.messages import SERVICE, Command, Lane, Order, Refusal
from engine.table import Table
from engine.table.commands import CheckClocks
from engine.table.events import TurnTimedOut
from events.redis.keys import Stream
from services.features.tournaments import tournament_work
from services.features.wallets import transfers
from services.platform.commit import lockouts, orders
from services.platform.commit.stream_type import StateAt
from services.platform.context import Context
from services.platform.telemetry import metrics

_CHORES_IN_A_ROW = 4  # a payout and the next deal, with room to spare; any more wait for the next job


async def enforce_clocks(context: Context, stream: Stream, found: StateAt[Table]) -> None:
    if context.database.topology.is_cluster:
        await context.clock.read_each(lockouts.shards(found.state))
    await _follow_up(context, stream, found, await _order(context, stream, CheckClocks()) or found)


async def settle_and_deal(context: Context, stream: Stream, found: StateAt[Table]) -> None:
    await _follow_up(context, stream, found, found)


async def finish_transfers(context: Context, stream: Stream, found: StateAt[Table]) -> None:
    await transfers.complete(context, transfers.from_table(found.state))
    await tournament_work.report(context, found)
    await context.tables.reschedule(stream.id, found)


async def _follow_up(context: Context, stream: Stream, found: StateAt[Table], latest: StateAt[Table]) -> None:
    """Does the chores that are due by now, and the transfers that this job has started."""
    for _ in range(_CHORES_IN_A_ROW):
        now = (await context.clock.recent(stream.shard)).now
        chore = next((d for d in table.due(latest.state) if d.lane is Lane.CHORE and d.at <= now), None)
        if not (chore and chore.command and (done := await _order(context, stream, chore.command))):
            break
        latest = done
    if latest.state.outbox.keys() - found.state.outbox.keys():
        await transfers.complete(context, transfers.from_table(latest.state))
    if latest is found:
        await context.tables.reschedule(stream.id, found)


async def _order(context: Context, stream: Stream, command: Command) -> StateAt[Table] | None:
    try:
        committed = await orders.to_table(context, stream.id, Order(SERVICE, command))
    except Refusal:
        return None  # a move or another worker came first
    for event in committed.events:
        if isinstance(event, TurnTimedOut):
            metrics.CLOCK_LATENESS_SECONDS.observe((committed.after.state.at - event.deadline) / 1000)
    return committed.after
