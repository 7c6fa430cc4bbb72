"""The composition root: it builds all that a process needs in order to read and commit."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

import structlog

from engine.journal.state import Journal
from engine.messages import Lane
from engine.operator_log import OperatorLog
from engine.table import Table
from engine.table.flow.clocks import LONGEST_FORGIVEN_GAP_MS
from engine.tournament import Tournament
from engine.wallet import Wallet
from events.redis.database import Database
from events.redis.keys import Shard, Stream
from events.redis.memory import MemoryGauge
from events.store.archive.reader import ArchiveReader
from events.store.keyring import Keyring
from events.store.omissions import from_first
from events.store.pubsub import PubSub
from events.store.reader import StreamReader
from events.store.shard_clock import ShardClock
from events.store.writer import StreamWriter
from services.platform.commit.appending import Storage
from services.platform.commit.committer import Committer
from services.platform.commit.journal import JOURNALS, OPERATOR_LOGS
from services.platform.commit.projection import IndexWriter
from services.platform.commit.registry import STREAM_TYPES, type_of
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.settings import Settings
from services.platform.telemetry import metrics
from services.platform.telemetry.survey import Surveyor
from services.platform.watch import Watches

Shared = TypeVar("Shared")

_WORKERS_PATIENCE_S = 0.1  # a worker waits only this long for the archive, so as not to delay other clocks

log = structlog.get_logger()


class Context:
    """One process's connections, caches and committers. Its commits keep `projections` up to date."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        projections: Sequence[IndexWriter[Any]],
        *,
        serves_players: bool,
        waits_for_archive: bool = False,
    ) -> None:
        patience_s = None if serves_players or waits_for_archive else _WORKERS_PATIENCE_S
        self.settings = settings
        self.database = database
        self.reader = StreamReader(
            database, ArchiveReader(database, settings.archive_url, patience_s, notes_damage=True)
        )
        self.memory = MemoryGauge(database)
        self.keyring = Keyring(database, settings.signing_key)
        self.pubsub = PubSub(database)
        self.watches = Watches(self.pubsub)
        self.clock = ShardClock(
            database,
            sends_heartbeats=serves_players,
            clock_lane=Lane.CLOCK,
            longest_silence_ms=LONGEST_FORGIVEN_GAP_MS,
            on_step=_report_step,
        )
        self.writer = StreamWriter(database, self.clock)
        self.is_migrated = asyncio.Event()
        self._shared: dict[object, Any] = {}
        self.surveyor = Surveyor(database, self.clock, settings.archive_after_s)
        storage = Storage(database, self.reader, self.writer, self.clock)
        self._committers = {name: Committer(one, projections, storage) for name, one in STREAM_TYPES.items()}
        self.tables: Committer[Table] = self._committers[TABLES.name]
        self.tournaments: Committer[Tournament] = self._committers[TOURNAMENTS.name]
        self.wallets: Committer[Wallet] = self._committers[WALLETS.name]
        self.journal: Committer[Journal] = self._committers[JOURNALS.name]
        self.operator_log: Committer[OperatorLog] = self._committers[OPERATOR_LOGS.name]

    @cached_property
    def patient_reader(self) -> StreamReader:
        """A reader that waits for the archive even in a worker. It is for work that delays no clock."""
        return StreamReader(
            self.database, ArchiveReader(self.database, self.settings.archive_url, notes_damage=True)
        )

    def shared(self, make: Callable[["Context"], Shared]) -> Shared:
        """A feature's own state in this process. `make` is called once, on first use."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(Shared, self._shared[make])

    async def now(self) -> int:
        """The time in the first shard that is up, for things that belong to no stream, such as challenges."""
        return (await from_first(self.database, self.clock.recent)).now

    def cached_count(self) -> int:
        return sum(len(committer.cache) for committer in self._committers.values())

    def committer(self, stream: Stream) -> Committer[Any]:
        """The committer for a stream's type. Raises `UnknownVersion` if this version has none."""
        return self._committers[type_of(stream).name]


def _report_step(shard: Shard, step_ms: int) -> None:
    metrics.CLOCK_STEPS.inc()
    log.warning("redis_clock_stepped", step_ms=step_ms, primary_of=shard.prefix)
