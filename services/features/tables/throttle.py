"""Bounds what a worker stores for the tables that one address made. Past the bound, their due work waits.

Waiting harms nobody: a late time-out or deal changes no result. Closing such tables instead would let their
maker call off a game that they are losing.
"""

from collections.abc import Awaitable, Callable
from time import monotonic

from engine.table import Table
from events.store.lru import Lru
from services.features.tables import makers
from services.platform.commit import usage
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.limits.rates import Buckets, Rate
from services.platform.work.kinds import NotYet

Handler = Callable[[Context, StateAt[Table]], Awaitable[None]]

BYTES = Rate(per_s=20_000, burst=80_000_000)
_RETRIES = Rate(per_s=50, burst=0)  # so that thousands of waiting tables don't keep a worker busy
_MAKER_CACHED_S = 3600
_MOST_TABLES = 20_000


def throttled(handle: Handler) -> Handler:
    """Wraps a handler, so that its commits are charged to the address that made the table."""

    async def charge_and_handle(context: Context, found: StateAt[Table]) -> None:
        if found.state.unattended is not None:  # None for a table that was created with no limits
            await context.shared(_Throttle).admit(found.state.id)
        await handle(context, found)

    return charge_and_handle


class _Throttle:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._bytes, self._retries = Buckets(BYTES), Buckets(_RETRIES)
        self._payers = Lru[str, tuple[str, float]](_MOST_TABLES)

    async def admit(self, table_id: str) -> None:
        """Counts this task's commits against the table's creator. Raises `NotYet` if over budget."""
        payer = await self._payer(table_id)
        if wait_s := self._bytes.take(payer, monotonic(), 0):
            raise NotYet(round(1000 * (wait_s + self._retries.take(payer, monotonic(), overdraw=True))))
        usage.payer.set(lambda size_bytes: self._bytes.take(payer, monotonic(), size_bytes, overdraw=True))

    async def _payer(self, table_id: str) -> str:
        payer, cached_until_s = self._payers.get(table_id) or ("", 0)
        if monotonic() >= cached_until_s:
            payer = await makers.address_of(self._database, TABLES.stream(table_id), renew=True) or table_id
            self._payers.put(table_id, (payer, monotonic() + _MAKER_CACHED_S))
        return payer
