"""Each shard's clock: Redis's time, and the heartbeats that show when players could reach the service."""

from time import monotonic_ns, time_ns

from msgspec import Struct

from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Shard

_FRESH_MS = 1000  # shorter than any gap, so a node that beat this recently has missed no outage
_ATTEMPTS = 3


class ClockReading(Struct, frozen=True):
    """A shard's time, its latest heartbeat and its recent outages."""

    heartbeat_at: int
    gaps: tuple[tuple[int, int], ...]
    offset_us: int
    """Redis's clock less this process's monotonic one; if anything too small."""
    stale_at_us: int

    @property
    def now(self) -> int:
        """The time, never ahead of Redis's, so that nothing that waits for it happens early."""
        return (monotonic_ns() // 1000 + self.offset_us) // 1000


class ShardClock:
    """Reads the shards' clocks. On an API node each reading also writes a heartbeat."""

    def __init__(
        self, database: Database, *, sends_heartbeats: bool, clock_lane: str, longest_silence_ms: int
    ) -> None:
        self.sends_heartbeats = sends_heartbeats
        self._database = database
        self._clock_lane = clock_lane
        self._longest_silence_ms = longest_silence_ms
        self._readings: dict[Shard, ClockReading] = {}

    def now(self, shard: Shard) -> int:
        """The time for display. Until Redis has been asked, this machine's own time must do."""
        reading = self._readings.get(shard)
        return reading.now if reading else time_ns() // 1_000_000

    async def recent(self, shard: Shard) -> ClockReading:
        """A reading that is fresh enough to decide by."""
        reading = self._readings.get(shard)
        attempts = 0
        # An answer can be stale when it arrives. If this process stood still, it hides that very gap.
        while reading is None or monotonic_ns() // 1000 > reading.stale_at_us:
            if attempts == _ATTEMPTS:
                raise Unavailable("Redis's answers come too late to tell the time by")
            reading, attempts = await self.read(shard), attempts + 1
        return reading

    async def read(self, shard: Shard) -> ClockReading:
        """A new reading, from Redis."""
        keys = (shard.heartbeat, shard.gaps, shard.due(self._clock_lane))
        args = (int(self.sends_heartbeats), self._longest_silence_ms)
        asked_us = monotonic_ns() // 1000
        now, heartbeat_at, gaps = await self._database.run(shard, scripts.SHARD_CLOCK, keys, args)
        # Redis read its clock at some point between the question and the answer, and rounded it down.
        least, most = now * 1000 - monotonic_ns() // 1000, (now + 1) * 1000 - asked_us
        known = self._readings.get(shard)
        offset_us = known.offset_us if known and least <= known.offset_us <= most else least
        spans = tuple((int(start), int(end)) for start, end in map(bytes.split, gaps))
        self._readings[shard] = ClockReading(heartbeat_at, spans, offset_us, asked_us + _FRESH_MS * 1000)
        return self._readings[shard]
