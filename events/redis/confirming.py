"""Holds back a primary's replies until what they report is durable."""

from collections.abc import Sequence
from time import monotonic
from typing import Any, NamedTuple

from redis.exceptions import AskError

from events.redis import durability
from events.redis.connection import Argument, Send, Unavailable, pack
from events.redis.durability import Confirmation, Durability, Unsafe
from events.redis.inspection import Endpoint, Position, Replica, ServerInfo, inspect, named
from events.redis.keys import SHARDS, Shard
from events.redis.reporting import Reporter
from events.redis.scripts import COUNT_REPLICAS, FENCE, Script
from events.redis.stale_replicas import StaleReplicas

_INSPECT_EVERY_S = 1.0
_REPLICAS_TIMEOUT_MS = 1000
_SYNC_TIMEOUT_MS = 2500  # `appendfsync everysec` can take two seconds
_ASKING, _ROLE = pack(("ASKING",)), pack(("ROLE",))


class _Plan(NamedTuple):
    """What an inspection found, how writes must be confirmed, and which replicas aren't waited for."""

    server: ServerInfo
    confirmation: Confirmation | None = None
    """None if the server isn't a primary."""
    left_out: Sequence[Replica] = ()


class Confirmer:
    """Confirms the batches sent to one primary. It inspects the server each second, and after any failure."""

    def __init__(
        self, wanted: Durability, endpoint: Endpoint, stale: StaleReplicas, reporter: Reporter
    ) -> None:
        self.plan: _Plan | None = None
        """None until the server has been inspected, and while it is unsafe."""
        self.stale = stale
        self._wanted, self._endpoint, self._reporter = wanted, endpoint, reporter
        self._inspect_at = 0.0
        self._remembered = 0
        self._reported: object = None
        self._is_proven = False
        """Whether the last batch was confirmed."""
        self._fence_at = SHARDS[0]

    def reset(self) -> None:
        self._inspect_at, self._is_proven = 0.0, False

    async def send(self, send: Send, commands: list[bytes]) -> list[Any]:
        plan = self.plan if self.plan and monotonic() < self._inspect_at else await self._inspect(send)
        if not self._is_proven:
            # Test the replicas first. While any is missing nothing is written, so heartbeats and clocks stop.
            await self._send_confirmed(send, plan, [], SHARDS)
        # ROLE is sent with each batch, so that a replica which has just joined is waited for at once.
        asked = [*commands, _ROLE] if plan.server.answers_role else commands
        answers, refusal = await self._send_confirmed(send, plan, asked, [self._fence_at])
        position = _position_if_unchanged(plan, answers.pop() if plan.server.answers_role else None)
        if refusal or position is None:  # the fence's shard has moved, or the server has changed
            plan = await self._inspect(send)
            (_, refusal), position = await self._send_confirmed(send, plan, [], SHARDS), plan.server.position
        self._is_proven = not refusal
        if refusal:  # Redis's own errors are passed on, since a redirection names the right server
            return [answer if isinstance(answer, Exception) else Unavailable(refusal) for answer in answers]
        for replica in plan.left_out:
            self.stale.note_missed(replica, position)
        return answers

    async def _send_confirmed(
        self, send: Send, plan: _Plan, commands: list[bytes], shards: Sequence[Shard]
    ) -> tuple[list[Any], str]:
        """Sends the commands, then a write to a fence key, then WAIT or WAITAOF.

        WAIT and WAITAOF cover only this connection's writes. The fence write makes them cover everything that
        the commands read as well. Any shard that the server holds, or is importing, will do for the fence.
        Returns the answers, and why the server refused every fence, or "" if it took one.
        """
        needed = plan.confirmation
        if needed is None or not (needed.replicas or needed.sync):
            return await send(commands) if commands else [], "" if needed else "that server is a replica now"
        fences = [part for shard in shards for part in _run(plan.server, FENCE, shard.fence)]
        wait = ("WAITAOF", 1, 0, _SYNC_TIMEOUT_MS) if needed.sync else None
        *answers, outcome = await send(
            [*commands, *fences, pack(wait or ("WAIT", needed.replicas, _REPLICAS_TIMEOUT_MS))]
        )
        step = len(fences) // len(shards)
        fenced = answers[len(commands) + step - 1 :: step]
        if 1 not in fenced:
            causes = (reply for reply in fenced if not isinstance(reply, AskError))
            return answers[: len(commands)], f"Redis takes no writes: {next(causes, 'it has no shard')}"
        self._fence_at = shards[fenced.index(1)]
        self._require(needed, outcome, plan.server)
        return answers[: len(commands)], ""

    def _require(self, needed: Confirmation, outcome: Any, server: ServerInfo) -> None:
        if isinstance(outcome, Exception):
            raise Unavailable(f"Redis won't confirm writes: {outcome}")
        if needed.sync and not outcome[0]:
            raise Unavailable("Redis didn't sync its append-only file in time; set its appendfsync to always")
        if not needed.sync and outcome < needed.replicas:
            shortfall = f"{outcome} of {needed.replicas} replicas confirmed in time"
            if server.replicas is None and server.attached < self._remembered:
                shortfall += ". If a replica is gone for good, run `croupier forget-replicas`"
            raise Unavailable(shortfall)

    async def _inspect(self, send: Send) -> _Plan:
        server, self.plan = await inspect(send), None
        plan = await self._plan_for(send, server) if server.is_primary else _Plan(server)
        self.plan, self._inspect_at = plan, monotonic() + _INSPECT_EVERY_S
        return plan

    async def _plan_for(self, send: Send, server: ServerInfo) -> _Plan:
        left_out: Sequence[Replica] = ()
        if server.replicas is None:
            promotable = max(await self._most_ever_attached(send, server), server.distinct)
        else:
            left_out = self.stale.to_leave_out(server)
            # WAIT counts every replica, so a left-out one that still answers raises the number needed.
            promotable = max(len(server.replicas) - len(left_out), server.answering)
        try:
            if not (self._is_proven or self._wanted.is_restoring):  # a failover may have changed the server
                await _require_no_restore(send)
            needed = durability.confirmation(server, promotable, self._wanted, self._endpoint.cli)
        except Unsafe as error:
            self._reporter.error("redis_unsafe", server=self._endpoint.name, error=str(error))
            raise
        self._report(server, needed, [named(replica.address) for replica in left_out])
        return _Plan(server, needed, left_out)

    async def _most_ever_attached(self, send: Send, server: ServerInfo) -> int:
        """How many replicas to wait for outside a Cluster, where a missing one may have been promoted."""
        # Silent replicas aren't counted, since one whose machine restarted is listed twice for a minute.
        present = max(server.answering, min(server.attached, 1))
        arguments = present, server.position.history, server.previous_history
        *_, count = await send(_run(server, COUNT_REPLICAS, SHARDS[0].replicas, *arguments))
        self._remembered = count if isinstance(count, int) else max(self._remembered, present)
        return self._remembered

    def _report(self, server: ServerInfo, needed: Confirmation, left_out: list[str]) -> None:
        """Logs how writes are confirmed, at first and whenever that changes."""
        if self._reported == (needed, left_out):
            return
        self._reported, name = (needed, left_out), self._endpoint.name
        course = "WAIT" if needed.replicas else "WAITAOF" if needed.sync else "Redis's own reply"
        self._reporter.info("redis_confirms", server=name, by=course, replicas=needed.replicas)
        if left_out:
            self._reporter.warn("redis_replica_left_out", server=name, left_out=left_out)
        for event, advice in durability.cautions(server, needed, self._wanted, self._endpoint.cli):
            self._reporter.warn(event, server=name, by=course, advice=advice)


async def _require_no_restore(send: Send) -> None:
    if 1 in await send([pack(("EXISTS", shard.restoring)) for shard in SHARDS]):
        raise Unsafe(durability.HALF_RESTORED)


def _position_if_unchanged(plan: _Plan, role: Any) -> Position | None:
    """The primary's replication position, from its ROLE reply. None if it must be inspected again."""
    server = plan.server
    match role:
        case [b"master", offset, attached] if len(attached) == server.attached:
            return Position(server.position.history, offset)
        # ROLE is denied. The old position will do, since no replica is left out.
        case None if not plan.left_out:
            return server.position
    return None


def _run(server: ServerInfo, script: Script, key: str, *arguments: Argument) -> list[bytes]:
    """The commands that run a script on one key, even if a Cluster is still moving that key's shard here."""
    run = pack(("EVAL", script.source, 1, key, *arguments))
    return [_ASKING, run] if server.in_cluster else [run]
