"""Budgets for one round of the event loop. They keep a flood from one address from delaying the others."""

import asyncio
from collections import deque
from collections.abc import Callable


class RoundBudget:
    """An amount, such as of requests, bytes or seconds, that may be spent afresh in each round."""

    def __init__(self, per_round: float) -> None:
        self._per_round = per_round
        self._loop = asyncio.get_running_loop()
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
            self._loop.call_soon(self._renew)
        return had_room

    def defer(self, callback: Callable[[], None]) -> None:
        """Runs the callback in the first later round that has room. The callback must spend what it uses."""
        self._deferred.append(callback)
        self.spend(0)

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

    def _renew(self) -> None:
        self._spent, self._is_renewing = 0.0, False
        while self._deferred and self._spent < self._per_round:
            self.spend(0)  # spend first, to schedule the next round even if this callback raises
            self._deferred.popleft()()
