"""Submits an order to a stream, and supplies the engine's inputs: the time, a random seed and outages."""

from collections.abc import Awaitable, Callable
from functools import lru_cache, partial
from typing import Any

from msgspec.structs import astuple, replace

from engine.messages import Decision, Order, Refusal
from engine.table import Gap, Inputs, Table
from engine.table.commands import CheckClocks
from engine.wallet import Wallet
from events.log import randomness
from events.redis.keys import SHARDS
from events.store.shard_clock import ClockReading
from services.platform.commit import lockouts
from services.platform.commit.committer import Committed, Committer
from services.platform.commit.stream_type import State
from services.platform.commit.tables import TABLES
from services.platform.context import Context

Decider = Callable[[Any, Order, Inputs], Decision[Any] | Refusal]


def inputs(context: Context, time: ClockReading) -> Inputs:
    return Inputs(
        now=time.now,
        seed=randomness.seed(),
        gaps=_gaps(time.gaps),
        reachable_at=None if context.clock.sends_heartbeats else time.heartbeat_at,
    )


@lru_cache(maxsize=len(SHARDS))
def _gaps(spans: tuple[tuple[int, int], ...]) -> tuple[Gap, ...]:
    return tuple(Gap(*span) for span in spans)


def submit(
    context: Context,
    committer: Committer[State],
    id: str,
    order: Order,
    idempotency_key: str = "",
    decide: Decider | None = None,
) -> Awaitable[Committed[State]]:
    """Commits the order to the stream with this id, or raises its refusal.

    By default the engine's rules decide. Pass `decide` to apply the service's own limits around them.
    """
    rules: Decider = decide or committer.type.decide
    # An API node knows every shard's outages from its heartbeats. A worker reads them only to check clocks.
    knows_outages = context.clock.sends_heartbeats or isinstance(order.command, CheckClocks)
    if context.database.topology.is_cluster and committer.type is TABLES and knows_outages:
        rules = partial(_with_lockouts, context, rules)
    return committer.commit(
        id, lambda state, time: rules(state, order, inputs(context, time)), idempotency_key
    )


def _with_lockouts(
    context: Context, decide: Decider, table: Table, order: Order, given: Inputs
) -> Decision[Any] | Refusal:
    if more := lockouts.gaps(context.clock, table, given.now):
        given = replace(given, gaps=tuple(sorted((*given.gaps, *more), key=astuple)))
    return decide(table, order, given)


def to_table(context: Context, id: str, order: Order, key: str = "") -> Awaitable[Committed[Table]]:
    return submit(context, context.tables, id, order, key)


def to_wallet(context: Context, id: str, order: Order, key: str = "") -> Awaitable[Committed[Wallet]]:
    return submit(context, context.wallets, id, order, key)
