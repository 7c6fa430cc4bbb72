"""Keeps a Cluster from promoting a replica that lacks acknowledged writes.

Play goes on without a replica that has failed. When it comes back it is behind, and if its primary died
then, the Cluster would promote it and lose the difference. So each process watches the replicas that have
been left out, and bars each from taking over until it has caught up.

If the primary dies before the replica is back, barring the replica races with its election. Redis waits half
a second before an election, which is enough unless the machine is overloaded. Valkey 9 doesn't wait. A
replica that was restarted needs no race: by default it stands for no election until it has a new copy.
"""

import asyncio
from collections.abc import Callable
from contextvars import Context
from dataclasses import dataclass
from typing import Any

from redis.exceptions import ResponseError

from events.redis.connection import Connection, Unavailable
from events.redis.inspection import Address, Position, Replica, ServerInfo, fields, info_fields, named
from events.redis.reporting import Reporter

_LOOK_EVERY_S = 0.1

# A Cluster ignores `replica-priority`, so we use that setting to mark a bar as ours. Any of our processes may
# lift a marked bar, and a bar that the operator has set is left alone.
_BAR, _MARK, _OUR_MARK = "cluster-replica-no-failover", "replica-priority", "20770"
_USUAL_PRIORITY = 100
_ADVICE = "It may lack acknowledged moves. Run `croupier ledger --mend`."


@dataclass
class _Watch:
    """What is known of one replica that may be behind."""

    address: Address
    missed: Position | None = None
    """The last write that is known to have been acknowledged without it."""
    is_suspect: bool = False
    """Whether it may have missed writes that this process knows nothing of, since its primary is down."""
    is_copying: bool = False
    """Whether the last check found the replica barred from failover, and not yet linked to its primary."""


class StaleReplicas:
    """Watches those replicas of one primary that may be behind."""

    def __init__(self, connect: Callable[[Address], Connection], reporter: Reporter) -> None:
        self._connect = connect
        self._reporter = reporter
        self._watches: dict[str, _Watch] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def to_leave_out(self, primary: ServerInfo) -> list[Replica]:
        """The replicas not to wait for: those that have failed, or are barred from failover while syncing."""
        replicas = primary.replicas or ()
        for id in self._tasks.keys() - {replica.id for replica in replicas}:
            self._tasks[id].cancel()
        self.clear_suspicion(primary.position)
        for replica in replicas:
            if replica.is_barred or primary.attached < len(replicas):
                self._watch(replica)
        copying = {id for id, watch in self._watches.items() if watch.is_copying}
        return [replica for replica in replicas if replica.has_failed or replica.id in copying]

    def note_missed(self, replica: Replica, position: Position) -> None:
        """Notes that the writes up to `position` are being acknowledged without this replica."""
        self._watch(replica).missed = position

    def suspect(self, replica: Replica) -> None:
        """Keeps a failed replica barred until `clear_suspicion`, as its primary can't be asked about it."""
        self._watch(replica).is_suspect = True

    def clear_suspicion(self, primary_at: Position | None = None) -> None:
        for watch in self._watches.values():
            if watch.is_suspect:
                watch.is_suspect, watch.missed = False, primary_at or watch.missed

    async def close(self) -> None:
        for task in (tasks := list(self._tasks.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _watch(self, replica: Replica) -> _Watch:
        if replica.id not in self._watches:
            self._watches[replica.id] = _Watch(replica.address)
            self._tasks[replica.id] = asyncio.create_task(self._follow(replica.id), context=Context())
        self._watches[replica.id].address = replica.address
        return self._watches[replica.id]

    async def _follow(self, id: str) -> None:
        watch = self._watches[id]
        connection = self._connect(address := watch.address)
        try:
            while not await self._has_caught_up(connection, watch):
                await asyncio.sleep(_LOOK_EVERY_S)
                if watch.address != address:
                    await connection.close()
                    connection = self._connect(address := watch.address)
        finally:
            del self._watches[id], self._tasks[id]
            await connection.close()

    async def _has_caught_up(self, connection: Connection, watch: _Watch) -> bool:
        """Checks the replica once. Bars it if it is behind, and lifts our bar if it has caught up."""
        missed, where = watch.missed, named(watch.address)
        try:
            # Both commands go in one batch, since the replica's election may be about to start.
            asked = connection.call("INFO", "replication"), connection.call("CONFIG", "GET", _BAR, _MARK)
            report, settings = await asyncio.gather(*asked, return_exceptions=True)
            if isinstance(report, BaseException):
                raise report
            info = info_fields(report)
            is_promoted, is_linked = info["role"] == "master", info.get("master_link_status") == "up"
            is_behind = not is_promoted and (watch.is_suspect or _is_behind(info, missed))
            if is_promoted and missed and not _took_over_with(info, missed):
                self._reporter.warn("redis_promoted_stale_replica", replica=where, advice=_ADVICE)
            # If the replica has lost its primary and we know of no missed write, its bar isn't changed.
            is_judged = is_behind or is_linked or is_promoted or missed is not None
            is_barred = is_judged and await self._set_bar(connection, settings, where, wanted=is_behind)
        except (Unavailable, ResponseError) as error:
            self._reporter.warn("redis_replica_unreachable", replica=where, error=str(error))
            watch.is_copying = False
            return False
        watch.is_copying = is_barred and not is_linked
        return not is_behind and (is_linked or is_promoted) and watch.missed == missed

    async def _set_bar(self, connection: Connection, reply: Any, where: str, *, wanted: bool) -> bool:
        """Bars the replica from failover, or lifts a bar that we set. True if `wanted` and now barred."""
        try:
            if isinstance(reply, BaseException):
                raise reply
            settings = fields(reply)
            if wanted and settings.get(_BAR) != "yes":
                await connection.call("CONFIG", "SET", _BAR, "yes", _MARK, _OUR_MARK)
                self._reporter.info("redis_replica_barred", replica=where)
            elif not wanted and settings.get(_MARK) == _OUR_MARK:
                await connection.call("CONFIG", "SET", _BAR, "no", _MARK, _USUAL_PRIORITY)
                self._reporter.info("redis_replica_caught_up", replica=where)
        except ResponseError as error:
            self._reporter.warn("redis_replica_unguarded", replica=where, error=str(error))
            return False
        return wanted


def _is_behind(replica: dict[str, str], missed: Position | None) -> bool:
    """True if a replica's INFO shows it may lack `missed`. One linked to a newer history has a full copy."""
    if missed and missed.history == replica["master_replid"]:
        return int(replica["slave_repl_offset"]) < missed.offset
    has_no_copy = replica.get("master_link_down_since_seconds") == "-1"
    return replica["master_link_status"] != "up" and (missed is not None or has_no_copy)


def _took_over_with(promoted: dict[str, str], missed: Position) -> bool:
    """True if a promoted replica had `missed`. `second_repl_offset` is the first byte that it never had."""
    is_same_history = promoted["master_replid2"] == missed.history
    return is_same_history and int(promoted["second_repl_offset"]) > missed.offset
