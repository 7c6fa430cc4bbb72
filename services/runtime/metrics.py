"""What a process tells Prometheus. No label holds an id, or anything that a user typed."""

from prometheus_client import Counter, Gauge, Histogram

_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


MOVE_SECONDS = Histogram("croupier_move_seconds", "From reading a command to its commit", buckets=_BUCKETS_S)
CLOCK_LATENESS_SECONDS = Histogram(
    "croupier_clock_lateness_seconds", "From a deadline to a worker's time-out", buckets=_BUCKETS_S
)
DUE_BACKLOG = Gauge("croupier_due_backlog", "Overdue streams that no worker has taken", ["lane"])
DUE_OLDEST_SECONDS = Gauge("croupier_due_oldest_seconds", "How overdue the oldest of them is", ["lane"])
APPEND_CONFLICTS = Counter("croupier_append_conflicts", "Appends that lost a race and were decided again")
SOCKETS = Gauge("croupier_sockets", "Open WebSockets")
REFUSALS = Counter("croupier_refusals", "Requests and frames that were refused", ["code"])
REDIS_UP = Gauge("croupier_redis_up", "Whether every shard answered")
REDIS_MEMORY_USED_BYTES = Gauge("croupier_redis_memory_used_bytes", "What the fullest primary uses")
REDIS_MEMORY_LIMIT_BYTES = Gauge("croupier_redis_memory_limit_bytes", "Its maxmemory, or else its machine's")
ARCHIVE_BACKLOG = Gauge("croupier_archive_backlog", "Streams that are overdue for the archive")
ARCHIVE_LAG_SECONDS = Gauge("croupier_archive_lag_seconds", "How overdue the oldest of them is")
ARCHIVE_FAILURES = Gauge("croupier_archive_failures", "Failed attempts to archive, by all workers, ever")
