"""Redis's time, and when players could reach the service. Each shard has its own of both."""

from time import monotonic_ns, time_ns

from msgspec import Struct

from events import scripts
from events.database import Database
from events.keys import Shard
from events.link import Unavailable

_FRESH_MS = 1000  # shorter than any gap, so a node that beat this recently has missed no outage
_MOST_TAKES = 3


class Reading(Struct, frozen=True):
    pulse_at: int
    gaps: tuple[tuple[int, int], ...]
    offset_us: int
    """Redis's clock less this process's monotonic one; if anything too small."""
    stale_at_us: int

    @property
    def now(self) -> int:
        """Never ahead of Redis, so nothing that waits for it happens early."""
        return (monotonic_ns() // 1000 + self.offset_us) // 1000


class Pulse:
    """An API node `beats`, which tells everyone that players can reach it. A worker only listens."""

    def __init__(self, database: Database, *, beats: bool, clock_lane: str, longest_silence_ms: int) -> None:
        self.beats = beats
        self._database = database
        self._clock_lane = clock_lane
        self._longest_silence_ms = longest_silence_ms
        self._readings: dict[Shard, Reading] = {}

    def now(self, shard: Shard) -> int:
        """For display. Until Redis has been asked, this machine's own time must do."""
        reading = self._readings.get(shard)
        return reading.now if reading else time_ns() // 1_000_000

    async def recent(self, shard: Shard) -> Reading:
        reading = self._readings.get(shard)
        takes = 0
        # An answer can be stale when it arrives. If this process stood still, it hides that very gap.
        while reading is None or monotonic_ns() // 1000 > reading.stale_at_us:
            if takes == _MOST_TAKES:
                raise Unavailable("Redis's answers come too late to tell the time by")
            reading, takes = await self.take(shard), takes + 1
        return reading

    async def take(self, shard: Shard) -> Reading:
        keys = (shard.pulse, shard.gaps, shard.due(self._clock_lane))
        args = (int(self.beats), self._longest_silence_ms)
        asked_us = monotonic_ns() // 1000
        now, pulse_at, gaps = await self._database.run(shard, scripts.PULSE, keys, args)
        # Redis read its clock at some point between the question and the answer, and rounded it down.
        least, most = now * 1000 - monotonic_ns() // 1000, (now + 1) * 1000 - asked_us
        known = self._readings.get(shard)
        offset_us = known.offset_us if known and least <= known.offset_us <= most else least
        spans = tuple((int(start), int(end)) for start, end in map(bytes.split, gaps))
        self._readings[shard] = Reading(pulse_at, spans, offset_us, asked_us + _FRESH_MS * 1000)
        return self._readings[shard]
