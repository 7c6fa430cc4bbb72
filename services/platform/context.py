"""The composition root."""

from collections.abc import Sequence
from typing import Any

import structlog

from engine.messages import Lane
from engine.table import Table
from engine.table.flow.clocks import LONGEST_FORGIVEN_GAP_MS
from engine.tournament import Tournament
from engine.wallet import Wallet
from events.redis.database import Database
from events.redis.keys import Shard, Stream
from events.redis.memory import MemoryGauge
from events.store.archive.reader import ArchiveReader
from events.store.feed import Feed
from events.store.keyring import Keyring
from events.store.omissions import Omissions, from_first
from events.store.reader import StreamReader
from events.store.shard_clock import ShardClock
from events.store.writer import StreamWriter
from services.platform.commit.committer import Committer
from services.platform.commit.projection import Projection
from services.platform.commit.registry import STREAM_TYPES, type_of
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.settings import Settings
from services.platform.telemetry import metrics
from services.platform.telemetry.survey import OwedWork, Survey, Surveyor

_WORKERS_PATIENCE_S = 0.1  # with the archive; a job that waited longer would hold up the next job's clocks

log = structlog.get_logger()


class Context:
    """All that a process needs in order to read and commit. Its commits keep `projections` up to date."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        projections: Sequence[Projection[Any]],
        *,
        serves_players: bool,
        waits_for_archive: bool = False,
    ) -> None:
        patience_s = None if serves_players or waits_for_archive else _WORKERS_PATIENCE_S
        self.settings = settings
        self.database = database
        self.reader = StreamReader(database, ArchiveReader(database, settings.archive_url, patience_s))
        self.memory = MemoryGauge(database)
        self.keyring = Keyring(database, settings.signing_key)
        self.feed = Feed(database)
        self.clock = ShardClock(
            database,
            sends_heartbeats=serves_players,
            clock_lane=Lane.CLOCK,
            longest_silence_ms=LONGEST_FORGIVEN_GAP_MS,
            on_step=_report_step,
        )
        self.writer = StreamWriter(database, self.clock)
        self._surveyor = Surveyor(database, self.clock, settings.archive_after_s)
        self._committers = {
            name: Committer(stream_type, projections, database, self.reader, self.writer, self.clock)
            for name, stream_type in STREAM_TYPES.items()
        }
        self.tables: Committer[Table] = self._committers[TABLES.name]
        self.tournaments: Committer[Tournament] = self._committers[TOURNAMENTS.name]
        self.wallets: Committer[Wallet] = self._committers[WALLETS.name]

    async def survey(self) -> Survey:
        """The health of the whole service, within seconds even if Redis hangs. It updates the metrics."""
        survey = await self._surveyor.survey()
        metrics.show(survey)
        metrics.REPLICAS_LEFT_OUT.set(self.database.topology.replicas_left_out())
        return survey

    async def longest_owed(self, most: int, omissions: Omissions | None = None) -> list[OwedWork]:
        """The work that has been due for longest, oldest first. Raises `Unavailable` without Redis."""
        return await self._surveyor.longest_owed(most, omissions or Omissions(self.database))

    async def now(self) -> int:
        """The time for what belongs to no one stream, such as a challenge: the first shard's that is up."""
        return (await from_first(self.database, self.clock.recent)).now

    def cached_count(self) -> int:
        return sum(committer.cached_count() for committer in self._committers.values())

    def committer(self, stream: Stream) -> Committer[Any]:
        """The committer for a stream's type. Raises `UnknownVersion` if this version has none."""
        return self._committers[type_of(stream).name]


def _report_step(shard: Shard, step_ms: int) -> None:
    metrics.CLOCK_STEPS.inc()
    log.warning("redis_clock_stepped", step_ms=step_ms, primary_of=shard.prefix)
