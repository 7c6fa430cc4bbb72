"""Each shard's clock: its time, and the heartbeats that show when players could reach the service.

A shard's time is Redis's plus an offset, which keeps it going when Redis's clock steps back. See
shard_time.lua. On a single server all shards share one clock, so a heartbeat is one write.
"""

import asyncio
from collections.abc import Callable, Collection
from time import monotonic_ns, time_ns
from typing import Any, NamedTuple

from msgspec import Struct

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Shard

_FRESH_MS = 1000  # shorter than any outage, so a reading this recent can't have missed one
_LOST_TOUCH_MS = 5000  # long enough that a brief outage makes no client reconnect
_SLEW_US = 10_000  # the most that the clock's offset can shrink while a reading is fresh
_LEAST_STEP_US = 1_000_000
_MOST_DRIFT = 0.001  # the largest expected difference in rate between two machines' clocks
_ATTEMPTS = 3


class ShardTime(NamedTuple):
    """A shard's time, and how far that is ahead of Redis's."""

    now: int
    offset_ms: int


class ClockReading(Struct, frozen=True):
    """A shard's time, its latest heartbeat and its recent outages."""

    heartbeat_at: int
    gaps: tuple[tuple[int, int], ...]
    offset_ms: int
    """How far the shard's time is ahead of Redis's."""
    origin_us: int
    """The shard's time minus this process's monotonic time. It may be too small, but never too large."""
    asked_at_us: int
    """When this process asked for the reading, by its monotonic clock."""

    @property
    def now(self) -> int:
        """The shard's estimated time. It is never ahead of the real one, so no deadline passes early."""
        return (monotonic_ns() // 1000 + self.origin_us) // 1000


class _Comparison(NamedTuple):
    """The least and the most by which Redis's clock was ahead of this process's monotonic one."""

    least_us: int
    most_us: int
    at_us: int

    def step_us(self, earlier: "_Comparison") -> int:
        """How far Redis's clock has jumped since `earlier`, or 0 if it may only have drifted."""
        step_us = max(self.least_us - earlier.most_us, 0) or min(self.most_us - earlier.least_us, 0)
        return step_us if abs(step_us) > _LEAST_STEP_US + (self.at_us - earlier.at_us) * _MOST_DRIFT else 0


def estimate(reading: ClockReading | None) -> ShardTime:
    """A shard's time, estimated from a reading. With no reading yet, it is this machine's own time."""
    return ShardTime(reading.now, reading.offset_ms) if reading else ShardTime(time_ns() // 1_000_000, 0)


async def shard_time(database: Database, shard: Shard) -> ShardTime:
    """Asks for a shard's time, and writes no heartbeat. It works on a full Redis, and during resharding."""
    home, *_ = await database.sharing_a_clock(shard)
    return ShardTime(*await database.run(home, scripts.TELL_TIME, [home.time], ()))


class ShardClock:
    """Reads the shards' clocks. On an API node each reading also writes a heartbeat."""

    def __init__(
        self,
        database: Database,
        *,
        sends_heartbeats: bool,
        clock_lane: str,
        longest_silence_ms: int,
        on_step: Callable[[Shard, int], None] = lambda shard, step_ms: None,
    ) -> None:
        self.sends_heartbeats = sends_heartbeats
        self._database = database
        self._clock_lane = clock_lane
        self._longest_silence_ms = longest_silence_ms
        self._on_step = on_step
        self._readings: dict[Shard, ClockReading] = {}
        self._comparisons: dict[Shard, _Comparison] = {}

    def latest(self, shard: Shard) -> ClockReading | None:
        """The last reading, however old."""
        return self._readings.get(shard)

    def is_fresh(self, shard: Shard) -> bool:
        """Whether this process has read the shard's clock within the last second."""
        reading = self._readings.get(shard)
        return reading is not None and monotonic_ns() // 1000 <= reading.asked_at_us + _FRESH_MS * 1000

    def now(self, shard: Shard) -> int:
        """The time for display."""
        return (self._readings.get(shard) or estimate(None)).now

    def has_lost_touch(self, shard: Shard) -> bool:
        """True if the last reading is over 5 s old. An API node tries for one at every heartbeat."""
        reading = self._readings.get(shard)
        return reading is not None and monotonic_ns() // 1000 > reading.asked_at_us + _LOST_TOUCH_MS * 1000

    async def recent(self, shard: Shard) -> ClockReading:
        """A reading of the shard's clock that is under a second old, so commands may be decided by it."""
        attempts = 0
        # A reading can be stale on arrival if this process was paused, and would then miss that outage.
        while not self.is_fresh(shard):
            if attempts == _ATTEMPTS:
                raise Unavailable("Redis's answers come too late to tell the time by")
            await self.read(shard)
            attempts += 1
        return self._readings[shard]

    async def read(self, shard: Shard, awaited_in: Collection[Shard] = ()) -> ClockReading:
        """Takes a new reading. It wakes the workers of the shards that are `awaited_in`, if on this clock."""
        sharing = await self._database.sharing_a_clock(shard)
        home, waking = sharing[0], [one for one in sharing if one in awaited_in]
        clocks = (one.due(self._clock_lane) for one in dict.fromkeys((*waking, *sharing)))
        absent_key = home.fence if self._database.topology.is_cluster else ""
        args = int(self.sends_heartbeats), self._longest_silence_ms, absent_key, len(waking)
        asked_us = monotonic_ns() // 1000
        reply = await self._database.run(
            home, scripts.SHARD_CLOCK, (home.time, home.heartbeat, home.gaps, *clocks), args
        )
        self._readings |= dict.fromkeys(sharing, reading := self._reading(home, asked_us, reply))
        return reading

    async def read_each(self, shards: Collection[Shard], awaited_in: Collection[Shard] = ()) -> None:
        """Takes a new reading of each of these shards' clocks. It skips any shard that doesn't answer."""
        readings = (self.read(group[0], awaited_in) for group in self._database.groups(shards))
        await asyncio.gather(*readings, return_exceptions=True)

    def _reading(self, shard: Shard, asked_us: int, reply: Any) -> ClockReading:
        now, offset_ms, heartbeat_at, gaps = reply
        # Redis read its clock at some point between the question and the answer, and rounded it down.
        least, most = now * 1000 - monotonic_ns() // 1000, (now + 1) * 1000 - asked_us
        self._watch_for_step(shard, _Comparison(least - offset_ms * 1000, most - offset_ms * 1000, asked_us))
        if offset_ms:
            least, most = least - _SLEW_US, most - _SLEW_US
        known = self._readings.get(shard)
        origin_us = known.origin_us if known and least <= known.origin_us <= most else least
        spans = tuple((int(start), int(end)) for start, end in map(bytes.split, gaps) if start != end)
        return ClockReading(heartbeat_at, spans, offset_ms, origin_us, asked_us)

    def _watch_for_step(self, shard: Shard, comparison: _Comparison) -> None:
        if step_us := comparison.step_us(self._comparisons.get(shard, comparison)):
            self._on_step(shard, step_us // 1000)
        self._comparisons[shard] = comparison
