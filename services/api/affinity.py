"""Tells the proxy whether to send a table's request to this node, which is the table's home by its hash.

After a no, the proxy sends the request to any node. So a node that can't serve a table doesn't trap its
players, and a crowd is spread over all nodes. The answer is worked out in memory, with no call to Redis.
"""

from functools import partial
from math import inf
from time import monotonic

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from events.redis.keys import SHARDS
from events.store.lru import Lru
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.http import problems
from services.platform.limits.rates import Buckets, Rate
from services.platform.telemetry import metrics

PATH = "/affinity"
MOST_FOLLOWERS = 200
ARRIVALS = Rate(per_s=200, burst=200)
"""For each table. A crowd that arrives at once would otherwise be let in before any of it was counted."""
FAILED_FOR_S = 60.0

_LONGEST_ID = 32
_TABLES_PATH = "/v1/tables/"
_MOST_FAILED_TABLES = 10_000
_PERHAPS_ONLY_HERE = ("unknown_version", "archive_unavailable", "archive_damaged", "internal_error")
"""Failures that another node may not have, since it may have more games, or a sound way to the archive."""


class Affinity:
    """Answers `GET /affinity?TABLE_ID` with 204 for yes, or 503 for no. A no isn't counted as a refusal."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._arrivals = Buckets(ARRIVALS)
        self._failed_at_s = Lru[str, float](_MOST_FAILED_TABLES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        table_id = scope["query_string"][:_LONGEST_ID].decode("latin-1")
        if reason := self.why_not(table_id, monotonic()):
            metrics.TABLES_DECLINED.labels(reason).inc()
        await Response(status_code=503 if reason else 204)(scope, receive, send)

    def watch_for_failures(self, path: str) -> None:
        """Call this as a request or socket begins, so that a failure at its table is remembered."""
        table_id = path.startswith(_TABLES_PATH) and path.split("/", 4)[3][:_LONGEST_ID]
        problems.on_refusal.set(partial(self._note, table_id) if table_id else None)

    def why_not(self, table_id: str, now_s: float) -> str | None:
        """The reason why this node doesn't take the table, or None if it does."""
        context = self._context
        if context.watches.is_closing:
            return "stopping"
        # Every shard counts, since a player signs in at the shard of their wallet.
        if not all(map(context.clock.is_fresh, SHARDS)):
            return "no_redis"
        if now_s - (self._failed_at_s.get(table_id) or -inf) < FAILED_FOR_S:
            return "failed"
        watch = context.watches.by_channel.get(TABLES.stream(table_id).key)
        is_crowded = watch is not None and len(watch.followers) >= MOST_FOLLOWERS
        return "crowded" if is_crowded or self._arrivals.take(table_id, now_s) else None

    def _note(self, table_id: str, code: str) -> None:
        if code in _PERHAPS_ONLY_HERE:
            self._failed_at_s.put(table_id, monotonic())
