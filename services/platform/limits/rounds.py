"""Budgets for one round of the event loop. They keep a flood from one address from delaying the others."""

import asyncio
from collections import deque
from collections.abc import Callable
from weakref import WeakKeyDictionary


class _Round:
    """The budgets that have been used in this round. One callback renews them all, which is cheaper."""

    def __init__(self) -> None:
        self.used: list[RoundBudget] = []

    def end(self) -> None:
        used, self.used = self.used, []
        for budget in used:
            budget.renew()


_rounds = WeakKeyDictionary[asyncio.AbstractEventLoop, _Round]()


class RoundBudget:
    """An amount, such as of requests, bytes or seconds, that may be spent afresh in each round."""

    def __init__(self, per_round: float) -> None:
        self._per_round = per_round
        self._loop = asyncio.get_running_loop()
        self._round = _rounds.setdefault(self._loop, _Round())
        self._spent = 0.0
        self._is_renewing = False
        self._deferred: deque[Callable[[], None]] = deque()

    def has_room(self) -> bool:
        return self._spent < self._per_round and not self._deferred

    def spend(self, amount: float) -> bool:
        """Spends the amount. Returns True if this round's budget wasn't already used up."""
        had_room = self._spent < self._per_round
        self._spent += amount
        if not self._is_renewing:
            self._is_renewing = True
            if not self._round.used:
                self._loop.call_soon(self._round.end)
            self._round.used.append(self)
        return had_room

    def defer(self, callback: Callable[[], None]) -> None:
        """Runs the callback in the first later round that has room. The callback must spend what it uses."""
        if not self._deferred:
            self._loop.call_soon(self._run_deferred)
        self._deferred.append(callback)

    async def take_one(self) -> None:
        """Spends 1, after waiting for a round that has room."""
        if self.has_room():
            self.spend(1)
            return
        admitted: asyncio.Future[None] = self._loop.create_future()

        def admit() -> None:
            if not admitted.cancelled():
                admitted.set_result(None)
                self.spend(1)

        self.defer(admit)
        await admitted

    def renew(self) -> None:
        self._spent, self._is_renewing = 0.0, False

    def _run_deferred(self) -> None:
        if self._deferred:  # schedule the next round first, in case a callback raises
            self.spend(0)
            self._loop.call_soon(self._run_deferred)
        while self._deferred and self._spent < self._per_round:
            self._deferred.popleft()()
