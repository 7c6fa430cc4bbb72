"""The dispatcher leases whatever falls due, and hands it to a runner.

RQ's own scheduler counts in whole seconds, which is too coarse for a player's clock.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from events.redis.keys import SHARDS, Shard
from events.store import due
from events.store.due import Lease, Terms
from events.store.pubsub import Listener
from services.platform.context import Context
from services.platform.work.roster import Assignment

SOON_S = 0.5

_ROLL_CALL_S = 0.015  # the longest wait for a heartbeat; a busy API node takes some milliseconds to answer


class Runner:
    """What a dispatcher feeds: an RQ queue, a routine or the archiver."""

    poll_every_s: float
    """How often to poll when nothing is known to be due."""

    def channels(self, shard: Shard) -> Sequence[str]:
        """The channels that announce a shard's work, if that can't wait for the next poll."""
        return ()

    def hear(self, message: bytes | None) -> int:
        """Returns when the announced work is due. None means that announcements may have been missed."""
        return int(message or 0)

    async def ready(self) -> dict[Shard, Terms]:
        """Waits until the runner can take more work, and says what to lease in each shard."""
        raise NotImplementedError

    async def take(self, leases: list[Lease]) -> None:
        raise NotImplementedError


class Dispatcher:
    """Polls its own shards when their work is due or announced. From others it takes only what is overdue."""

    def __init__(self, context: Context, runner: Runner, assignment: Assignment | None = None) -> None:
        self._context = context
        self._runner = runner
        self._assignment = assignment or Assignment()
        self._listeners: dict[Shard, Listener] = {}
        """One for each of its own shards."""
        self._look_at = dict.fromkeys(SHARDS, 0.0)
        """When to poll each shard next, by the event loop's clock."""
        self._skew_s = dict.fromkeys(SHARDS, 0.0)
        """How far each shard's clock is ahead of the event loop's."""
        self._woken = asyncio.Event()
        self._answered = {shard: asyncio.Event() for shard in SHARDS}

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        self._assignment.on_change.append(self._follow_assignment)
        self._follow_assignment()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(min(self._look_at.values())):
                    await self._woken.wait()
            self._woken.clear()
            if min(self._look_at.values()) > loop.time() + 0.001:
                continue  # the announced work is due later
            terms = await self._runner.ready()
            ripe = [shard for shard, at in self._look_at.items() if at <= loop.time() + 0.001]
            self._look_at |= dict.fromkeys(ripe, _next_tick(self._runner.poll_every_s if terms else SOON_S))
            wanted = {shard: self._own_or_overdue(shard, terms[shard]) for shard in ripe if shard in terms}
            found = await asyncio.gather(
                *(self._lease(group, wanted) for group in self._context.database.groups(wanted))
            )
            if leases := [lease for some in found for lease in some]:
                await self._runner.take(leases)

    def _follow_assignment(self) -> None:
        pubsub, own = self._context.pubsub, self._assignment.shards
        for shard in self._listeners.keys() - own:
            listener = self._listeners.pop(shard)
            for channel in self._runner.channels(shard):
                pubsub.ignore(channel, listener)
        for shard in own - self._listeners.keys():
            self._listeners[shard] = partial(self._wake, shard)
            for channel in self._runner.channels(shard):
                pubsub.listen(channel, self._listeners[shard])
            self._wake(shard, None)  # its last worker may have died before acting on an announcement

    def _own_or_overdue(self, shard: Shard, terms: Terms) -> Terms:
        return terms if shard in self._listeners else terms._replace(delay_ms=terms.delay_ms + due.LEASE_MS)

    def _wake(self, shard: Shard, message: bytes | None) -> None:
        self._expect(shard, self._runner.hear(message))
        self._woken.set()
        self._answered[shard].set()

    def _expect(self, shard: Shard, due_at: int) -> None:
        self._look_at[shard] = min(self._look_at[shard], due_at / 1000 - self._skew_s[shard])

    async def _lease(self, shards: list[Shard], terms: dict[Shard, Terms]) -> list[Lease]:
        """Leases what is due. Where a clock needs a heartbeat, it waits briefly for one and looks again."""
        leases, called = await self._look(shards, terms)
        if called:
            with suppress(TimeoutError):
                async with asyncio.timeout(_ROLL_CALL_S):
                    for shard in called:
                        await self._answered[shard].wait()
            # The heartbeats have asked for another poll. The next line does it, so cancel theirs.
            self._look_at |= dict.fromkeys(called, _next_tick(SOON_S))
            leases += (await self._look(called, terms))[0]
        return leases

    async def _look(self, shards: list[Shard], terms: dict[Shard, Terms]) -> tuple[list[Lease], list[Shard]]:
        """Returns the new leases, and the shards where a clock is due but must wait for a heartbeat."""
        for shard in shards:
            self._answered[shard].clear()
        found = await due.lease(self._context.database, {shard: terms[shard] for shard in shards})
        now_s, soon_s = asyncio.get_running_loop().time(), _next_tick(SOON_S)
        for shard in shards:
            leased, is_own = found.get(shard), shard in self._listeners
            if (
                is_deaf := is_own
                and self._runner.channels(shard)
                and not self._context.pubsub.is_listening(shard)
            ):
                self._runner.hear(None)
            if is_deaf or not leased or leased.leases or leased.called_roll:
                self._look_at[shard] = min(self._look_at[shard], soon_s)
            if leased:
                self._skew_s[shard] = leased.now / 1000 - now_s
                if is_own and leased.next_due_at is not None:
                    self._expect(shard, leased.next_due_at)
        leases = [lease for leased in found.values() for lease in leased.leases]
        return leases, [shard for shard, leased in found.items() if leased.called_roll]


def _next_tick(every_s: float) -> float:
    """Rounding to a common tick makes a worker poll its shards together, in one round trip."""
    return ((asyncio.get_running_loop().time() + 0.001) // every_s + 1) * every_s
