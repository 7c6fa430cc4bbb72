"""Runs a bot's strategy, and decides which table it thinks about next."""

import asyncio
import inspect
import math
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from croupier_client.table import AsyncTable, is_my_turn
from croupier_client.types import SeatView, View

Strategy = Callable[[Any], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]

_MOST_JUMPS = 3  # moves in a row that go ahead of the table that has waited longest


@dataclass(eq=False)
class _Waiter:
    table: AsyncTable
    may_think: asyncio.Event = field(default_factory=asyncio.Event)


class StrategyRunner:
    """Asks a strategy for moves, without holding up any socket.

    A plain strategy thinks about one table at a time, and the table with the earliest deadline goes first.
    There are two exceptions:

    - The opponent who was just served waits for any other, so a short clock can't buy all of the bot's time.
    - Once three moves in a row have gone ahead of the table that has waited longest, that table is served.
      So slow and untimed games still get moves.
    """

    def __init__(self, choose: Strategy) -> None:
        self._choose = choose
        self._queue: list[_Waiter] = []
        self._thinking: _Waiter | None = None
        self._jumps = 0
        self._served_last: set[str] = set()

    async def move(self, table: AsyncTable) -> tuple[Mapping[str, Any], View] | None:
        """Returns a move and the view that it answers, or None if the turn passed while the table waited."""
        if inspect.iscoroutinefunction(self._choose):
            view = table.view
            move = self._choose(deepcopy(view))  # a copy, so that it may change what it is given
        else:
            self._queue.append(waiter := _Waiter(table))
            try:
                self._serve_next()
                await waiter.may_think.wait()
                if waiter is not self._thinking or not is_my_turn(view := table.view):
                    return None
                move = await asyncio.wrap_future(self._on_a_thread(deepcopy(view)))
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
        oldest = self._queue[0]
        others = [one for one in self._queue if not opponents(one.table.view) & self._served_last]
        chosen = oldest if self._jumps == _MOST_JUMPS else min(others or self._queue, key=_deadline)
        self._jumps = 0 if chosen is oldest else self._jumps + 1
        self._served_last = opponents(chosen.table.view)
        self._queue.remove(chosen)
        self._thinking = chosen
        chosen.may_think.set()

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
