"""Tells the proxy whether to send a table's request to this node, which is the table's home by its hash.

After a no, the proxy sends the request to any node. So a node that can't serve a table doesn't trap its
players, and a crowd is spread over all nodes. The answer is worked out in memory, with no call to Redis.
"""

from math import inf
from time import monotonic

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from events.redis.keys import SHARDS
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.http import problems
from services.platform.limits.rates import Buckets, Rate

PATH = "/affinity"
MOST_FOLLOWERS = 200
ARRIVALS = Rate(per_s=200, burst=200)
"""For each table. A crowd that arrives at once would otherwise be let in before any of it was counted."""
OUTDATED_FOR_S = 60.0

_LONGEST_ID = 32


class Affinity:
    """Answers `GET /affinity?TABLE_ID` with 204 for yes, or 503 for no. A no isn't counted as a refusal."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._arrivals = Buckets(ARRIVALS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        table_id = scope["query_string"][:_LONGEST_ID].decode("latin-1")
        await Response(status_code=204 if self.takes(table_id, monotonic()) else 503)(scope, receive, send)

    def takes(self, table_id: str, now_s: float) -> bool:
        return self._is_fit(now_s) and self._has_room(table_id, now_s)

    def _is_fit(self, now_s: float) -> bool:
        context = self._context
        # Other nodes may have a game, or a version of the rules, that this one has just found that it lacks.
        is_outdated = now_s - problems.last_refused_s.get("unknown_version", -inf) < OUTDATED_FOR_S
        # Every shard counts, since a player signs in at the shard of their wallet.
        reaches_redis = all(map(context.clock.is_fresh, SHARDS))
        return reaches_redis and not is_outdated and not context.watches.is_closing

    def _has_room(self, table_id: str, now_s: float) -> bool:
        watch = self._context.watches.by_channel.get(TABLES.stream(table_id).key)
        is_crowded = watch is not None and len(watch.followers) >= MOST_FOLLOWERS
        return not is_crowded and not self._arrivals.take(table_id, now_s)
