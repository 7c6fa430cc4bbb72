"""Keeps a Cluster from promoting a replica that lacks acknowledged writes.

Play goes on without a replica that has failed. When it comes back it is behind, and if its primary died
then, the Cluster would promote it and lose the difference. So each process watches the replicas that it
has gone on without, and bars each from taking over until it has caught up. A replica waits at least half a
second before it stands for election, which leaves time for that.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from redis.exceptions import ResponseError

from events.redis.connection import Connection, Unavailable
from events.redis.inspection import Address, Position, Replica, Server, fields, info_fields
from events.redis.reporting import Reporter

_LOOK_EVERY_S = 0.1

# A Cluster ignores `replica-priority`. It marks the bar as ours, so that any of our processes may lift it,
# and so that a bar which the operator has set is left alone.
_BAR, _MARK, _OUR_MARK = "cluster-replica-no-failover", "replica-priority", "20770"
_USUAL_PRIORITY = 100
_ADVICE = "It may lack acknowledged moves. Run `croupier ledger --mend`."


class _Watch:
    """What is known of one replica that may be behind."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.missed: Position | None = None
        """The last write that this process acknowledged without waiting for it."""
        self.is_out = False
        """Whether it was just seen to be barred and not yet connected to its primary."""


class StaleReplicas:
    """Watches those replicas of one primary that may be behind."""

    def __init__(self, connect: Callable[[Address], Connection], reporter: Reporter) -> None:
        self._connect = connect
        self._reporter = reporter
        self._watches: dict[str, _Watch] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def excused(self, primary: Server) -> list[Replica]:
        """The replicas not to wait for: those that have failed, or are barred while they make a copy."""
        replicas = primary.replicas or ()
        for id in self._tasks.keys() - {replica.id for replica in replicas}:
            self._tasks[id].cancel()
        for replica in replicas:
            if replica.is_barred or primary.attached < len(replicas):
                self._watch(replica)
        out = {id for id, watch in self._watches.items() if watch.is_out}
        return [replica for replica in replicas if replica.has_failed or replica.id in out]

    def note_missed(self, replica: Replica, position: Position) -> None:
        """Notes that the writes up to `position` are being acknowledged without this replica."""
        self._watch(replica).missed = position

    async def close(self) -> None:
        for task in (tasks := list(self._tasks.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _watch(self, replica: Replica) -> _Watch:
        if replica.id not in self._watches:
            self._watches[replica.id] = _Watch(replica.address)
            self._tasks[replica.id] = asyncio.create_task(self._follow(replica.id))
        self._watches[replica.id].address = replica.address
        return self._watches[replica.id]

    async def _follow(self, id: str) -> None:
        watch = self._watches[id]
        try:
            while not await self._has_caught_up(watch):  # noqa: ASYNC110
                await asyncio.sleep(_LOOK_EVERY_S)
        finally:
            del self._watches[id], self._tasks[id]

    async def _has_caught_up(self, watch: _Watch) -> bool:
        """Looks at the replica once, and bars it or lifts our bar as it deserves."""
        missed, connection = watch.missed, self._connect(watch.address)
        try:
            with suppress(Unavailable):  # it is still down
                return await self._look(connection, watch) and watch.missed == missed
        except ResponseError as error:
            self._reporter.warn("redis_replica_unguarded", replica=_named(watch), error=str(error))
        finally:
            await connection.close()
        watch.is_out = False
        return False

    async def _look(self, connection: Connection, watch: _Watch) -> bool:
        missed = watch.missed
        info = info_fields(await connection.call("INFO", "replication"))
        settings = fields(await connection.call("CONFIG", "GET", _BAR, _MARK))
        is_barred, is_promoted = settings[_BAR] == "yes", info["role"] == "master"
        is_linked = info.get("master_link_status") == "up"
        if is_promoted:
            is_behind = False
            # `second_repl_offset` is the first byte of its old primary's history that it never had.
            if missed and int(info["second_repl_offset"]) <= missed.offset:
                self._reporter.warn("redis_promoted_stale_replica", replica=_named(watch), advice=_ADVICE)
        elif missed and missed.history == info["master_replid"]:
            is_behind = int(info["slave_repl_offset"]) < missed.offset
        else:
            has_no_copy = info.get("master_link_down_since_seconds") == "-1"
            is_behind = not is_linked and bool(missed or is_barred or has_no_copy)

        if is_behind and not is_barred:
            await connection.call("CONFIG", "SET", _BAR, "yes", _MARK, _OUR_MARK)
            self._reporter.info("redis_replica_barred", replica=_named(watch))
        elif not is_behind and settings[_MARK] == _OUR_MARK:
            await connection.call("CONFIG", "SET", _BAR, "no", _MARK, _USUAL_PRIORITY)
            self._reporter.info("redis_replica_caught_up", replica=_named(watch))
        watch.is_out = is_behind and not is_linked
        return not is_behind and (is_linked or is_promoted)


def _named(watch: _Watch) -> str:
    return f"{watch.address[0]}:{watch.address[1]}"
