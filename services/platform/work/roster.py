"""Shares the shards out among the workers that are alive. A wrong share costs only time, since leases decide.

Each worker counts up its own field of one hash, twice a second. Another worker counts as alive while its
field keeps changing, so no two machines' clocks are compared.
"""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from time import monotonic

from events.redis.connection import Unavailable
from events.redis.keys import SHARDS, Shard
from events.store import channels
from events.store.omissions import from_first
from services.platform.context import Context

FAMILY = "roster"

_EVERY_S = 0.5
_SILENT_S = 1.2  # two missed counts; with one more look, the others take over within a lease's time
_FORGOTTEN_S = 60
_TELL_CHILD_EVERY_S = 5


class Assignment:
    """The shards whose work this process does first. Until it knows of other workers, that is all of them."""

    def __init__(self) -> None:
        self.shards = frozenset(SHARDS)
        self.on_change: list[Callable[[], None]] = []

    def change_to(self, shards: Iterable[Shard]) -> None:
        if (shards := frozenset(shards)) != self.shards:
            self.shards = shards
            for callback in self.on_change:
                callback()


class Roster:
    """One worker's place among the others."""

    def __init__(self, context: Context, name: str, assignment: Assignment) -> None:
        self._database, self._name, self._assignment = context.database, name, assignment
        self._counts: dict[str, bytes] = {}
        self._changed_at_s: dict[str, float] = {}
        self._has_left = False

    async def run(self, keeps_up: Callable[[], bool]) -> None:
        """A worker that doesn't keep up stops counting, so that the others take its shards meanwhile."""
        told_at_s = 0.0
        while True:
            was = self._assignment.shards
            self._assignment.change_to(await self._share(keeps_up() and not self._has_left))
            if was != self._assignment.shards or monotonic() > told_at_s + _TELL_CHILD_EVERY_S:
                told_at_s, message = monotonic(), bytes(map(SHARDS.index, self._assignment.shards))
                await channels.announce(self._database, SHARDS[0], _channel(self._name), message)
            await asyncio.sleep(_EVERY_S)

    async def leave(self) -> None:
        """Lets the others take over at their next look."""
        self._has_left = True
        with suppress(Unavailable):
            await from_first(
                self._database, lambda one: self._database.call(one, "HDEL", _key(one), self._name)
            )

    async def _share(self, is_fit: bool) -> Iterable[Shard]:
        try:
            async with asyncio.timeout(_SILENT_S):
                await from_first(self._database, partial(self._look, is_fit))
        except (Unavailable, TimeoutError):
            return SHARDS  # the others may be as cut off, or Redis may be full
        others = {name for name, at_s in self._changed_at_s.items() if monotonic() - at_s < _SILENT_S}
        workers = sorted(others - {self._name} | ({self._name} if is_fit else set())) or [self._name]
        return SHARDS[workers.index(self._name) :: len(workers)] if self._name in workers else ()

    async def _look(self, is_fit: bool, shard: Shard) -> None:
        call, key = partial(self._database.call, shard), _key(shard)
        _, flat = await asyncio.gather(call("HINCRBY", key, self._name, int(is_fit)), call("HGETALL", key))
        counts, now_s = (
            dict(zip((name.decode(errors="replace") for name in flat[::2]), flat[1::2], strict=True)),
            monotonic(),
        )
        # A field that is new to us may be a dead worker's, so it counts only once it has changed.
        self._changed_at_s = {
            name: now_s
            if self._counts.get(name, count) != count
            else self._changed_at_s.get(name, now_s - _SILENT_S)
            for name, count in counts.items()
        }
        self._counts = counts
        if gone := [name for name, at_s in self._changed_at_s.items() if now_s - at_s > _FORGOTTEN_S]:
            await call("HDEL", key, *gone)


def follow_parent(context: Context, parent: str, assignment: Assignment) -> None:
    """Gives a worker's child process the same shards as the worker named `parent`."""

    def hear(message: bytes | None) -> None:
        assignment.change_to(SHARDS if message is None else (SHARDS[number] for number in message))

    context.pubsub.listen(_channel(parent), hear)


def _key(shard: Shard) -> str:
    return shard.key(FAMILY).text


def _channel(name: str) -> str:
    return f"{_key(SHARDS[0])}:{name}"
