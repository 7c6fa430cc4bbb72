"""Holds back a primary's replies until what they report is durable."""

from collections.abc import Sequence
from time import monotonic
from typing import Any

from events.redis import durability
from events.redis.connection import Argument, Send, Unavailable, pack
from events.redis.durability import Confirmation, Durability
from events.redis.inspection import Replica, Server, inspect
from events.redis.keys import SHARDS, Shard
from events.redis.reporting import Reporter
from events.redis.scripts import COUNT_REPLICAS, FENCE, Script
from events.redis.stale_replicas import StaleReplicas

_INSPECT_EVERY_S = 1.0
_REPLICAS_TIMEOUT_MS = 1000
_SYNC_TIMEOUT_MS = 2500  # `appendfsync everysec` can take two seconds
_ASKING, _ROLE = pack(("ASKING",)), pack(("ROLE",))


class Confirmer:
    """The gate of one connection to a primary. It inspects the server each second, and after any failure."""

    def __init__(self, wanted: Durability, cli: str, stale: StaleReplicas, reporter: Reporter) -> None:
        self.confirmation: Confirmation | None = None
        """What a write to this server waits for. None until the server has been inspected."""
        self._wanted, self._cli, self._stale, self._reporter = wanted, cli, stale, reporter
        self._inspected: Server | None = None
        self._inspect_at = 0.0
        self._excused: list[Replica] = []
        self._remembered = 0
        self._reported: object = None
        self._is_confirmed = False
        self._fence_at = SHARDS[0]

    @property
    def replicas_left_out(self) -> int:
        return len(self._excused)

    def reset(self) -> None:
        self._inspect_at, self._is_confirmed = 0.0, False

    async def close(self) -> None:
        await self._stale.close()

    async def send(self, send: Send, commands: list[bytes]) -> list[Any]:
        server = self._inspected
        if server is None or monotonic() >= self._inspect_at:
            server = await self._inspect(send)
        if not self._is_confirmed:
            # While replicas are missing nothing is written, not even a heartbeat. So the clocks stop too.
            await self._send_confirmed(send, server, [], SHARDS)
        # Asking the role with each batch shows at once that a replica has joined, and must be waited for.
        asked = [*commands, _ROLE] if server.answers_role else commands
        answers = await self._send_confirmed(send, server, asked, [self._fence_at])
        match answers.pop() if server.answers_role else None:
            case [b"master", offset, attached] if server.is_primary and len(attached) == server.attached:
                position = server.position._replace(offset=offset) if self._excused else server.position
            case None if not self._excused:
                position = server.position
            case _:
                server, self._is_confirmed = await self._inspect(send), False
                position = server.position
        if not self._is_confirmed:  # the server has changed, or the fence's shard has moved
            await self._send_confirmed(send, server, [], SHARDS)
        if not self._is_confirmed:
            # The server has no shard, or is a replica now. A redirection tells the caller where to go.
            self._inspect_at = 0.0
            return [a if isinstance(a, Exception) else Unavailable("Redis takes no writes") for a in answers]
        for replica in self._excused:
            self._stale.note_missed(replica, position)
        return answers

    async def _send_confirmed(
        self, send: Send, server: Server, commands: list[bytes], shards: Sequence[Shard]
    ) -> list[Any]:
        """Sends the commands, then a write to a fence key, then WAIT or WAITAOF.

        Those cover only their own connection's writes, and the fence extends that to all that we read. Any
        shard that the server holds, or is taking in, will do for it.
        """
        needed = self.confirmation
        if needed is None or not (needed.replicas or needed.sync):
            self._is_confirmed = server.is_primary
            return await send(commands) if commands else []
        fences = [part for shard in shards for part in _run(server, FENCE, shard.fence)]
        wait = ("WAITAOF", 1, 0, _SYNC_TIMEOUT_MS) if needed.sync else None
        self._is_confirmed = False
        *answers, outcome = await send(
            [*commands, *fences, pack(wait or ("WAIT", needed.replicas, _REPLICAS_TIMEOUT_MS))]
        )
        step = len(fences) // len(shards)
        replies = answers[len(commands) + step - 1 :: step]
        if written := [shard for shard, reply in zip(shards, replies, strict=True) if reply == 1]:
            self._fence_at = written[0]
            self._require(needed, outcome, server)
            self._is_confirmed = True
        return answers[: len(commands)]

    def _require(self, needed: Confirmation, outcome: Any, server: Server) -> None:
        if isinstance(outcome, Exception):
            raise Unavailable(f"Redis won't confirm writes: {outcome}")
        if needed.sync and not outcome[0]:
            raise Unavailable("Redis didn't sync its append-only file in time; set its appendfsync to always")
        if not needed.sync and outcome < needed.replicas:
            advice = ". If a replica is gone for good, run `croupier forget-replicas`"
            is_missing = server.replicas is None and server.attached < self._remembered
            raise Unavailable(
                f"{outcome} of {needed.replicas} replicas confirmed in time{advice * is_missing}"
            )

    async def _inspect(self, send: Send) -> Server:
        server = await inspect(send)
        self.confirmation, self._excused = None, []
        if server.is_primary:
            if server.replicas is None:
                promotable = await self._most_ever_attached(send, server)
            else:
                self._excused = self._stale.excused(server)
                # WAIT counts any replica, so an excused one that answers mustn't stand in for another.
                promotable = max(len(server.replicas) - len(self._excused), server.answering)
            self.confirmation = durability.confirmation(server, promotable, self._wanted, self._cli)
            self._report(server, self.confirmation)
        self._inspected, self._inspect_at = server, monotonic() + _INSPECT_EVERY_S
        return server

    async def _most_ever_attached(self, send: Send, server: Server) -> int:
        """Outside a Cluster, nobody says that a replica has failed. A missing one may have been promoted."""
        arguments = server.attached, server.position.history, server.previous_history
        *_, count = await send(_run(server, COUNT_REPLICAS, SHARDS[0].replicas, *arguments))
        self._remembered = count if isinstance(count, int) else max(self._remembered, server.attached)
        return self._remembered

    def _report(self, server: Server, needed: Confirmation) -> None:
        """Logs how writes are confirmed, at first and whenever that changes."""
        without = [f"{replica.address[0]}:{replica.address[1]}" for replica in self._excused]
        if self._reported == (needed, without):
            return
        self._reported = needed, without
        course = "WAIT" if needed.replicas else "WAITAOF" if needed.sync else "nothing"
        where = {"server": self._cli, "waits_with": course, "replicas": needed.replicas}
        self._reporter.info("redis_confirms", **where)
        if without:
            self._reporter.warn("redis_replica_left_out", left_out=without, **where)
        for event, advice in durability.cautions(server, needed, self._cli):
            self._reporter.warn(event, advice=advice, **where)


def _run(server: Server, script: Script, key: str, *arguments: Argument) -> list[bytes]:
    """The commands that run a script on one key, even if a Cluster is still moving that key's shard here."""
    run = pack(("EVAL", script.source, 1, key, *arguments))
    return [_ASKING, run] if server.in_cluster else [run]
