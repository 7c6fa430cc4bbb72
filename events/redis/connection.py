"""One connection to one Redis server, shared by a whole process.

Commands that are issued while a batch is under way go out together as the next one. That saves system
calls, and lets one fsync, and one wait for the replicas, cover many commits.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import copy
from time import monotonic
from typing import Any, Protocol, cast

import hiredis
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import ReadOnlyError, RedisError, ResponseError

from events.redis import handshake

TIMEOUT_S = 4.0
_CHECK_ROLE_EVERY_S = 1.0
_REST_S = 0.1  # after a failure, calls fail at once for this long, so that queued calls don't each time out

Argument = str | bytes | int
Connect = Callable[[], AbstractConnection]
Send = Callable[[list[bytes]], Awaitable[list[Any]]]
"""Sends packed commands on one socket, and returns each one's reply or error."""

pack = cast("Callable[[tuple[Argument, ...]], bytes]", hiredis.pack_command)  # its stub allows one argument


class Unavailable(Exception):
    """Redis didn't answer, or can't do this just now. A write may or may not have happened."""


class Gate(Protocol):
    """Sends each batch for a `Connection`. It may add commands, or raise to withhold the replies."""

    async def send(self, send: Send, commands: list[bytes]) -> list[Any]: ...

    def reset(self) -> None:
        """Forgets what is known of the server, since the next socket may lead to another."""


class RoleCheck:
    """A gate that confirms nothing. Unless `any_role` is set, it hangs up on a replica.

    After a failover, the same address leads to the new primary, but the old one keeps its connections.
    """

    def __init__(self, *, any_role: bool = False) -> None:
        self._any_role = any_role
        self._check_at = 0.0

    async def send(self, send: Send, commands: list[bytes]) -> list[Any]:
        if monotonic() < self._check_at:
            return await send(commands)
        hello, *answers = await send([pack(("HELLO",)), *commands])
        handshake.check_hello(hello, any_role=self._any_role)
        self._check_at = monotonic() + _CHECK_ROLE_EVERY_S
        return answers

    def reset(self) -> None:
        self._check_at = 0.0


class Connection:
    drops = 0
    """How many sockets this process has dropped. A command is sent again only after a drop."""

    def __init__(self, connect: Connect, gate: Gate | None = None, timeout_s: float | None = None) -> None:
        self.dropped = asyncio.Event()
        """Set, then replaced, when the socket is dropped. The next socket may lead to another server."""
        self._client = connect()
        self._gate = gate or RoleCheck()
        self._timeout_s = timeout_s
        self._commands: list[bytes] = []
        self._replies: list[asyncio.Future[Any] | None] = []
        self._pump: asyncio.Task[None] | None = None
        self._resting_until = 0.0
        self._failure = Unavailable()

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
        if monotonic() >= self._resting_until:
            try:
                async with asyncio.timeout(self._timeout_s or TIMEOUT_S):
                    try:
                        return await self._gate.send(self._send, commands)
                    except (RedisError, OSError):
                        # Most often the server closed an idle connection or was demoted, and a new one works.
                        await self._drop()
                        return await self._gate.send(self._send, commands)
            except Exception as error:  # every waiting caller must be given the error
                await self._drop()
                self._resting_until = monotonic() + _REST_S
                self._failure = (
                    error if isinstance(error, Unavailable) else Unavailable(handshake.explain(error))
                )
        return [copy(self._failure) for _ in commands]

    async def _drop(self) -> None:
        Connection.drops += 1
        self.dropped.set()
        self.dropped = asyncio.Event()
        self._gate.reset()
        with suppress(RedisError, OSError):
            await self._client.disconnect(nowait=True)

    async def _send(self, commands: list[bytes]) -> list[Any]:
        await self._client.send_packed_command(b"".join(commands), check_health=False)
        answers: list[Any] = []
        for _ in commands:
            try:
                answers.append(await self._client.read_response())
            except ReadOnlyError:
                raise  # the whole connection has failed, not just this command
            except ResponseError as error:
                answers.append(error)
        return answers
