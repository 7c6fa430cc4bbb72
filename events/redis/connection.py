"""One connection to one Redis server, shared by a whole process.

Commands that are issued while a batch is under way go out together as the next one. That saves system
calls, and lets one fsync, and one wait for the replicas, cover many commits.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, cast

import hiredis
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import ReadOnlyError, RedisError, ResponseError

from events.redis import handshake
from events.redis.keys import SHARDS, Shard
from events.redis.scripts import FENCE

TIMEOUT_S = 4.0
_REPLICAS_TIMEOUT_MS = 1000
_CHECK_ROLE_EVERY_S = 1.0
_REST_S = 0.1  # after a failure, calls fail at once for this long, so that a queue of them doesn't each wait

Argument = str | bytes | int
Connect = Callable[[], AbstractConnection]

pack = cast("Callable[[tuple[Argument, ...]], bytes]", hiredis.pack_command)  # its stub allows one argument


class Unavailable(Exception):
    """Redis didn't answer, or can't do this just now. A write may or may not have happened."""


class Connection:
    """A pipelined connection. With `replicas`, each batch waits until that many have confirmed it.

    Unless `any_role` is set, it hangs up on a replica. After a failover, the same address leads to the new
    primary, but the old one keeps the connections that it has.
    """

    def __init__(
        self, connect: Connect, replicas: int = 0, timeout_s: float | None = None, *, any_role: bool = False
    ) -> None:
        self.dropped = asyncio.Event()
        """Set, and replaced, when the socket is given up. The next may lead to another server."""
        self._client = connect()
        self._replicas = replicas
        self._timeout_s = timeout_s
        self._commands: list[bytes] = []
        self._replies: list[asyncio.Future[Any] | None] = []
        self._pump: asyncio.Task[None] | None = None
        self._any_role = any_role
        self._check_role_at = 0.0
        self._resting_until = 0.0
        self._failure = ""
        self._confirmed = False
        self._fence_at = SHARDS[0]

    def call(self, *command: Argument, asking: bool = False) -> asyncio.Future[Any]:
        """Queues a command. One whose reply was lost is sent again, so each must be safe to repeat."""
        # Asking for the running loop costs a system call.
        loop = self._pump.get_loop() if self._pump else asyncio.get_running_loop()
        if asking:
            self._commands.append(pack(("ASKING",)))
            self._replies.append(None)
        reply = loop.create_future()
        self._commands.append(pack(command))
        self._replies.append(reply)
        if self._pump is None:
            self._pump = loop.create_task(self._run())
        return reply

    async def close(self) -> None:
        if self._pump:
            await asyncio.wait([self._pump])
        with suppress(RedisError, OSError):
            await self._client.disconnect()

    async def _run(self) -> None:
        try:
            while self._commands:
                commands, replies = self._commands, self._replies
                self._commands, self._replies = [], []
                for reply, answer in zip(replies, await self._exchange(commands), strict=True):
                    if reply is None or reply.cancelled():
                        continue
                    if isinstance(answer, Exception):
                        reply.set_exception(answer)
                    else:
                        reply.set_result(answer)
        finally:
            self._pump = None

    async def _exchange(self, commands: list[bytes]) -> list[Any]:
        if monotonic() < self._resting_until:
            return [Unavailable(self._failure) for _ in commands]
        try:
            async with asyncio.timeout(self._timeout_s or TIMEOUT_S):
                try:
                    return await self._send_checked(commands)
                except (RedisError, OSError):
                    # Most often the server closed an idle connection or was demoted, and a new one works.
                    await self._drop()
                    return await self._send_checked(commands)
        except Exception as error:  # whatever it was, every caller is owed an answer
            await self._drop()
            self._resting_until, self._failure = monotonic() + _REST_S, handshake.explain(error)
            return [Unavailable(self._failure) for _ in commands]

    async def _drop(self) -> None:
        self.dropped.set()
        self.dropped, self._check_role_at = asyncio.Event(), 0.0
        with suppress(RedisError, OSError):
            await self._client.disconnect(nowait=True)

    async def _send_checked(self, commands: list[bytes]) -> list[Any]:
        """Now and then asks the server's role too, since nothing else tells a process that only reads."""
        if monotonic() < self._check_role_at:
            return await self._send_confirmed(commands)
        hello, *answers = await self._send_confirmed([pack(("HELLO",)), *commands])
        handshake.check_hello(hello, any_role=self._any_role)
        self._check_role_at = monotonic() + _CHECK_ROLE_EVERY_S
        return answers

    async def _send_confirmed(self, commands: list[bytes]) -> list[Any]:
        if not self._replicas:
            return await self._send(commands)
        if not self._confirmed:
            # While replicas are missing nothing is written, not even a heartbeat. So the clocks stop too.
            await self._send_fenced([], SHARDS)
        answers = await self._send_fenced(commands, [self._fence_at])
        if not self._confirmed:  # that shard has moved
            await self._send_fenced([], SHARDS)
        if self._confirmed:
            return answers
        # The server has no shard, or is a replica now. A redirection tells the caller where to go.
        return [a if isinstance(a, Exception) else Unavailable("Redis takes no writes") for a in answers]

    async def _send_fenced(self, commands: list[bytes], shards: Sequence[Shard]) -> list[Any]:
        """Sends the commands, then a write to a fence key, then WAIT.

        WAIT covers only its own connection's writes, and the fence extends that to all that we read. Any
        shard that the server holds, or is taking in, will do for it.
        """
        fences = [pack(part) for s in shards for part in (("ASKING",), ("EVAL", FENCE.source, 1, s.fence))]
        wait = pack(("WAIT", self._replicas, _REPLICAS_TIMEOUT_MS))
        self._confirmed = False
        *answers, confirmations = await self._send([*commands, *fences, wait])
        written = [s for s, done in zip(shards, answers[len(commands) + 1 :: 2], strict=True) if done == 1]
        if written:
            self._fence_at = written[0]
            if not isinstance(confirmations, int) or confirmations < self._replicas:
                raise Unavailable(f"{confirmations} of {self._replicas} replicas confirmed in time")
            self._confirmed = True
        return answers[: len(commands)]

    async def _send(self, commands: list[bytes]) -> list[Any]:
        await self._client.send_packed_command(b"".join(commands), check_health=False)
        answers: list[Any] = []
        for _ in commands:
            try:
                answers.append(await self._client.read_response())
            except ReadOnlyError:
                raise  # it concerns the connection, and not this one command
            except ResponseError as error:
                answers.append(error)
        return answers
