"""One connection to one Redis server, shared by a whole process.

Commands that are issued while a batch is under way go out together as the next one. That saves system
calls, and lets one fsync cover many commits.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any, cast

import hiredis
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import RedisError, ResponseError

TIMEOUT_S = 4.0
_REST_S = 0.1  # after a failure, calls fail at once for this long, so that a queue of them doesn't each wait

Argument = str | bytes | int
Connect = Callable[[], AbstractConnection]

pack = cast("Callable[[tuple[Argument, ...]], bytes]", hiredis.pack_command)  # its stub allows one argument


class Unavailable(Exception):
    """Redis didn't answer, or can't do this just now. A write may or may not have happened."""


class Link:
    def __init__(self, connect: Connect) -> None:
        self._connection = connect()
        self._commands: list[bytes] = []
        self._replies: list[asyncio.Future[Any]] = []
        self._pump: asyncio.Task[None] | None = None
        self._resting_until = 0.0

    def call(self, *command: Argument) -> asyncio.Future[Any]:
        """A command whose reply was lost is sent again, so each must be safe to repeat."""
        loop = asyncio.get_running_loop()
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
            await self._connection.disconnect()

    async def _run(self) -> None:
        try:
            while self._commands:
                commands, replies = self._commands, self._replies
                self._commands, self._replies = [], []
                for reply, answer in zip(replies, await self._exchange(commands), strict=True):
                    if reply.cancelled():
                        continue
                    if isinstance(answer, Exception):
                        reply.set_exception(answer)
                    else:
                        reply.set_result(answer)
        finally:
            self._pump = None

    async def _exchange(self, commands: list[bytes]) -> list[Any]:
        if monotonic() < self._resting_until:
            return [Unavailable("Redis can't be reached") for _ in commands]
        try:
            async with asyncio.timeout(TIMEOUT_S):
                try:
                    return await self._send(commands)
                except (RedisError, OSError):
                    # Most often the server closed an idle connection, and a new one works.
                    await self._connection.disconnect(nowait=True)
                    return await self._send(commands)
        except Exception as error:  # whatever it was, every caller is owed an answer
            with suppress(RedisError, OSError):
                await self._connection.disconnect(nowait=True)
            self._resting_until = monotonic() + _REST_S
            return [Unavailable(str(error) or "Redis didn't answer in time") for _ in commands]

    async def _send(self, commands: list[bytes]) -> list[Any]:
        await self._connection.send_packed_command(b"".join(commands), check_health=False)
        answers: list[Any] = []
        for _ in commands:
            try:
                answers.append(await self._connection.read_response())
            except ResponseError as error:
                answers.append(error)
        return answers
