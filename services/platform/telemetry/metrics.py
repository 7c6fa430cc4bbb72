"""What a process tells Prometheus. No label holds an id, or anything that a user typed."""

from prometheus_client import Counter, Gauge, Histogram

from services.platform.telemetry.presence import ROLES
from services.platform.telemetry.survey import ArchiveHealth, Survey

_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


MOVE_SECONDS = Histogram("croupier_move_seconds", "From reading a command to its commit", buckets=_BUCKETS_S)
CLOCK_LATENESS_SECONDS = Histogram(
    "croupier_clock_lateness_seconds", "From a deadline to a worker's time-out", buckets=_BUCKETS_S
)
DUE_BACKLOG = Gauge("croupier_due_backlog", "Streams that are owed work", ["lane"])
DUE_OLDEST_SECONDS = Gauge("croupier_due_oldest_seconds", "How long the oldest has been owed it", ["lane"])
QUEUE_UP = Gauge("croupier_queue_up", "0 if the queue refuses any worker's jobs")
PROCESSES = Gauge("croupier_processes", "Processes heard from in the last 10 s", ["role"])
CLOCK_OFFSET_SECONDS = Gauge(
    "croupier_clock_offset_seconds", "How far the service's time is ahead of Redis's"
)
CLOCK_STEPS = Counter("croupier_clock_steps", "Steps of Redis's clock that this process saw, for each shard")
APPEND_CONFLICTS = Counter("croupier_append_conflicts", "Appends that lost a race and were decided again")
SOCKETS = Gauge("croupier_sockets", "Open WebSockets")
REFUSALS = Counter("croupier_refusals", "Requests and frames that were refused", ["code"])
TABLES_DECLINED = Counter(
    "croupier_tables_declined", "Requests that the proxy was told to send elsewhere", ["reason"]
)
REDIS_UP = Gauge("croupier_redis_up", "Whether every shard answered")
SHARDS_DOWN = Gauge("croupier_shards_down", "How many of the 16 shards didn't answer")
REPLICAS_LEFT_OUT = Gauge("croupier_replicas_left_out", "A Cluster's replicas that writes don't wait for")
REDIS_CHANNELS_ALLOWED = Gauge("croupier_redis_channels_allowed", "Whether Redis's ACL allows pub/sub")
REDIS_MEMORY_USED_BYTES = Gauge("croupier_redis_memory_used_bytes", "What the fullest primary uses")
REDIS_MEMORY_LIMIT_BYTES = Gauge("croupier_redis_memory_limit_bytes", "Its maxmemory, or else its machine's")
ARCHIVE_BACKLOG = Gauge("croupier_archive_backlog", "Streams that are overdue for the archive")
ARCHIVE_LAG_SECONDS = Gauge("croupier_archive_lag_seconds", "How overdue the oldest of them is")
ARCHIVE_FAILURES = Gauge("croupier_archive_failures", "Failed attempts to archive, by all workers, ever")
ARCHIVE_BAD_SEGMENTS = Gauge("croupier_archive_bad_segments", "Segments that were found missing or damaged")
JOURNAL_ENTRIES = Gauge("croupier_journal_entries", "Entries in the journal")
JOURNAL_BACKLOG = Gauge("croupier_journal_backlog", "Outcomes that have yet to enter the journal")
JOURNAL_LAG_SECONDS = Gauge("croupier_journal_lag_seconds", "How long the oldest of them has waited")
CONSUMER_BACKLOG = Gauge("croupier_consumer_backlog", "Entries that a consumer has yet to read", ["consumer"])
CONSUMER_LAG_SECONDS = Gauge("croupier_consumer_lag_seconds", "How long the oldest has waited", ["consumer"])
CONSUMER_SET_ASIDE = Gauge("croupier_consumer_set_aside", "Entries that it couldn't use", ["consumer"])

# These gauges start healthy, and stay so until a survey finds a fault.
QUEUE_UP.set(1)
REDIS_CHANNELS_ALLOWED.set(1)


def show(survey: Survey) -> None:
    """Sets the gauges from a survey. If Redis didn't answer, labelled gauges are cleared and others kept."""
    redis = survey.redis
    REDIS_UP.set(redis is not None and redis.takes_writes)
    SHARDS_DOWN.set(survey.shards_down)
    if redis is None:
        for gauge in (DUE_BACKLOG, DUE_OLDEST_SECONDS, PROCESSES):
            gauge.clear()
        return
    REDIS_CHANNELS_ALLOWED.set(redis.allows_channels)
    REDIS_MEMORY_USED_BYTES.set(redis.memory_used_bytes)
    REDIS_MEMORY_LIMIT_BYTES.set(redis.memory_limit_bytes)
    CLOCK_OFFSET_SECONDS.set(redis.clock_offset_ms / 1000)
    for lane in survey.lanes:
        DUE_BACKLOG.labels(lane.lane).set(lane.backlog)
        DUE_OLDEST_SECONDS.labels(lane.lane).set(lane.oldest_owed_ms / 1000)
    QUEUE_UP.set(survey.queue_works is not False)
    for role in ROLES:
        PROCESSES.labels(role).set(sum(process.role == role for process in survey.processes))
    archive = survey.archive or ArchiveHealth(backlog=0, lag_ms=0, failures=0)
    ARCHIVE_BACKLOG.set(archive.backlog)
    ARCHIVE_LAG_SECONDS.set(archive.lag_ms / 1000)
    ARCHIVE_FAILURES.set(archive.failures)
    ARCHIVE_BAD_SEGMENTS.set(archive.bad_segments)
    if journal := survey.journal:
        JOURNAL_ENTRIES.set(journal.size)
        JOURNAL_BACKLOG.set(journal.backlog)
        JOURNAL_LAG_SECONDS.set(journal.lag_ms / 1000)
        for consumer in journal.consumers:
            CONSUMER_BACKLOG.labels(consumer.name).set(consumer.backlog)
            CONSUMER_LAG_SECONDS.labels(consumer.name).set(consumer.lag_ms / 1000)
            CONSUMER_SET_ASIDE.labels(consumer.name).set(consumer.set_aside)


def open_sockets() -> int:
    [family] = SOCKETS.collect()
    return int(family.samples[0].value)
