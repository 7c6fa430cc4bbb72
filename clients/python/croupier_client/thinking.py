"""Runs a bot's strategy, and decides which table it thinks about next."""

import asyncio
import inspect
import math
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from croupier_client.table import AsyncTable, is_my_turn
from croupier_client.types import SeatView, View

Strategy = Callable[[Any], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]

_MOST_JUMPS = 3  # moves in a row that go ahead of the table that has waited longest
_CALLS_TIMED = 20
_URGENT_ROUNDS = 2  # a move is urgent if it can't wait this many rounds of the whole queue


@dataclass(eq=False)
class _Waiter:
    table: AsyncTable
    since: float
    may_think: asyncio.Event = field(default_factory=asyncio.Event)


class StrategyRunner:
    """Asks a strategy for moves, without holding up any socket.

    A plain strategy thinks about one table at a time, and the table with the earliest deadline goes first.
    There are two exceptions:

    - The opponent who was just served waits for any other, so a short clock can't buy all of the bot's time.
      But an urgent move waits only for another urgent one.
    - Once three moves in a row have gone ahead of the table that has waited longest, that table is served.
      So slow and untimed games still get moves. An urgent move gives way only after three urgent ones.
    """

    def __init__(self, choose: Strategy) -> None:
        self._choose = choose
        self._queue: list[_Waiter] = []
        self._thinking: _Waiter | None = None
        self._jumps = self._urgent_jumps = 0
        self._durations: deque[float] = deque(maxlen=_CALLS_TIMED)
        self._served_last: set[str] = set()

    async def move(self, table: AsyncTable) -> tuple[Mapping[str, Any], View] | None:
        """Returns a move and the view that it answers, or None if the turn passed while the table waited."""
        if inspect.iscoroutinefunction(self._choose):
            view = table.view
            move = self._choose(deepcopy(view))  # a copy, so that it may change what it is given
        else:
            self._queue.append(waiter := _Waiter(table, monotonic()))
            try:
                self._serve_next()
                await waiter.may_think.wait()
                if waiter is not self._thinking or not is_my_turn(view := table.view):
                    return None
                began = monotonic()
                move = await asyncio.wrap_future(self._on_a_thread(deepcopy(view)))
                self._durations.append(monotonic() - began)
            finally:
                self._remove(waiter)
        move = await move if inspect.isawaitable(move) else move
        if not isinstance(move, Mapping):
            raise TypeError(f"A strategy returns a move, such as one of you['legal'], and not {move!r}.")
        return move, view

    def _remove(self, waiter: _Waiter) -> None:
        if waiter in self._queue:
            self._queue.remove(waiter)
        if waiter is self._thinking:
            self._thinking = None
            self._serve_next()

    def _serve_next(self) -> None:
        if self._thinking:
            return
        for stale in [one for one in self._queue if not is_my_turn(one.table.view)]:
            self._queue.remove(stale)
            stale.may_think.set()
        if not self._queue:
            return
        oldest, earliest = self._queue[0], min(self._queue, key=_deadline)
        others = [one for one in self._queue if not opponents(one.table.view) & self._served_last]
        chosen = min(others, key=_deadline, default=earliest)
        if self._is_urgent(earliest) and not self._is_urgent(chosen):
            chosen = earliest
        is_urgent = self._is_urgent(chosen)
        if chosen is oldest or (self._urgent_jumps if is_urgent else self._jumps) >= _MOST_JUMPS:
            chosen, self._jumps, self._urgent_jumps = oldest, 0, 0
        else:
            self._jumps += 1
            self._urgent_jumps += is_urgent
        self._served_last = opponents(chosen.table.view)
        self._queue.remove(chosen)
        self._thinking = chosen
        chosen.may_think.set()

    def _is_urgent(self, waiter: _Waiter) -> bool:
        left_s = (_deadline(waiter) - waiter.table.view["now"]) / 1000 - (monotonic() - waiter.since)
        return left_s <= _URGENT_ROUNDS * (len(self._queue) + 1) * max(self._durations, default=0)

    def _on_a_thread(self, view: View) -> Future[Any]:
        """Runs the strategy on a daemon thread, so that Ctrl-C ends a strategy that is stuck."""
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def think() -> None:
            try:
                outcome.set_result(self._choose(view))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=think, daemon=True).start()
        return outcome


def own_seat(view: View) -> SeatView | None:
    return next((seat for seat in view["seats"] if view["you"] and seat["seat"] == view["you"]["seat"]), None)


def opponents(view: View) -> set[str]:
    """The ids of the other players at a table. Invited players count, since they may sit at any time."""
    own = own_seat(view)
    players = {*(seat["player"] for seat in view["seats"]), *(view["invited"] or ())}
    return players - {own["player"]} if own else players


def _deadline(waiter: _Waiter) -> float:
    """When the bot times out at this table. All deadlines are in the service's time, so they compare."""
    seat = own_seat(waiter.table.view)
    return (seat["deadline"] if seat else None) or math.inf
