"""A bounded queue in which addresses take turns."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from services.platform.errors import TooMany


class FairQueue:
    """Serves one caller at a time. Nobody waits for more than one job of each other address."""

    def __init__(self, what: str, *, most_per_address: int, most: int) -> None:
        self._what = what
        self._most_per_address, self._most = most_per_address, most
        self._present: Counter[str] = Counter()
        self._heads: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._server = asyncio.Lock()

    @asynccontextmanager
    async def served(self, address: str) -> AsyncIterator[None]:
        if self._present[address] >= self._most_per_address or self._present.total() >= self._most:
            raise TooMany("rate_limited", f"Too many {self._what} are waiting. Try again soon.", 1)
        self._present[address] += 1
        try:
            # Only the first job in an address's own queue joins the shared queue.
            async with self._heads.setdefault(address, asyncio.Lock()), self._server:
                yield
        finally:
            self._present -= Counter([address])
