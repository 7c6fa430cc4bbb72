"""Bounds what a worker stores for the tables that one address made. Past that, their due work waits.

Waiting harms nobody: a late time-out or deal changes no result. To close such tables would let their maker
call off a game that they are losing.
"""

from time import monotonic
from typing import Any

from engine.messages import Lane
from events.redis.keys import Stream
from events.store.lru import WeightedLru
from events.store.writer import Derived
from services.features.tables import makers
from services.platform.commit import usage
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.limits.buckets import Buckets, Rate

BYTES = Rate(per_s=20_000, burst=80_000_000)

_LANES = (Lane.CLOCK, Lane.CHORE, Lane.BOT)  # ISK on its way home never waits
_RETRIES = Rate(per_s=50, burst=0)  # so that thousands of waiting tables don't keep a worker busy
_TRUSTED_S = 3600
_MOST_TABLES = 20_000


class Throttle:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._bytes, self._retries = Buckets(BYTES), Buckets(_RETRIES)
        self._payers = WeightedLru[tuple[str, float]](_MOST_TABLES)

    async def admits(self, table: Stream, lane: str, latest: StateAt[Any]) -> bool:
        """If so, the current task's commits are charged. If not, the work is due again later."""
        context = self._context
        if table.type != TABLES.name or lane not in _LANES:
            return True
        if latest.state.unattended is None:  # not made under limits
            return True
        payer = await self._payer(table)
        if not (wait_s := self._bytes.take(payer, monotonic(), 0)):

            def pay(size_bytes: int) -> None:
                self._bytes.take(payer, monotonic(), size_bytes, overdraw=True)

            usage.payer.set(pay)
            return True
        wait_s += self._retries.take(payer, monotonic(), overdraw=True)
        due_at = TABLES.due_times(latest.state)[lane]
        later = due_at and max(due_at, context.clock.now(table.shard) + round(wait_s * 1000))
        await context.writer.rederive(table, latest.head, Derived({lane: later}))
        return False

    async def _payer(self, table: Stream) -> str:
        payer, trusted_until_s = self._payers.get(table.id) or ("", 0)
        if monotonic() >= trusted_until_s:
            payer = await makers.address_of(self._context.database, table, renew=True) or table.id
            self._payers.put(table.id, (payer, monotonic() + _TRUSTED_S), weight=1)
        return payer
