"""A table's due work: time-outs, payouts, deals and transfers."""

from contextlib import suppress

from engine import table
from engine.messages import SERVICE, Command, Lane, Order, Refusal
from engine.table import Table
from engine.table.commands import CheckClocks, ConfirmReport
from engine.table.events import TurnTimedOut
from engine.tournament.commands import RecordResult
from services.features.wallets import transfers
from services.platform import orders
from services.platform.commit import lockouts
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.telemetry import metrics

_CHORES_IN_A_ROW = 4  # enough for a payout and the next deal; further chores wait for the next job


async def enforce_clocks(context: Context, found: StateAt[Table]) -> None:
    if context.database.topology.is_cluster:
        await context.clock.read_each(lockouts.shards(found.state))
    await _follow_up(context, found, await _order(context, found.state.id, CheckClocks()) or found)


async def settle_and_deal(context: Context, found: StateAt[Table]) -> None:
    await _follow_up(context, found, found)


async def finish_transfers(context: Context, found: StateAt[Table]) -> None:
    """Sends ISK back to wallets, and a closed table's scores to its tournament."""
    await transfers.complete(context, transfers.from_table(found.state))
    if found.state.owes_a_report and (match := found.state.match):
        result = RecordResult(found.state.id, found.head.seq, found.head.hash, match.scores)
        with suppress(Refusal):  # the tournament has counted this result already
            await orders.submit(context, context.tournaments, match.tournament, Order(SERVICE, result))
        await _order(context, found.state.id, ConfirmReport())


async def _follow_up(context: Context, found: StateAt[Table], latest: StateAt[Table]) -> None:
    """Does the chores that are due by now, and the transfers that this job has started."""
    stream = TABLES.stream(found.state.id)
    for _ in range(_CHORES_IN_A_ROW):
        now = (await context.clock.recent(stream.shard)).now
        chore = next((d for d in table.due(latest.state) if d.lane is Lane.CHORE and d.at <= now), None)
        if not (chore and chore.command and (done := await _order(context, stream.id, chore.command))):
            break
        latest = done
    if latest.state.outbox.keys() - found.state.outbox.keys():
        await transfers.complete(context, transfers.from_table(latest.state))


async def _order(context: Context, id: str, command: Command) -> StateAt[Table] | None:
    try:
        committed = await orders.to_table(context, id, Order(SERVICE, command))
    except Refusal:
        return None  # a move or another worker changed the table first
    for event in committed.events:
        if isinstance(event, TurnTimedOut):
            metrics.CLOCK_LATENESS_SECONDS.observe((committed.after.state.at - event.deadline) / 1000)
    return committed.after
