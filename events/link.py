"""One connection to one Redis server, shared by a whole process.

Commands that are issued while a batch is under way go out together as the next one. That saves system
calls, and lets one fsync, and one wait for the replicas, cover many commits.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any, cast

import hiredis
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import RedisError, ResponseError

from events.keys import Shard

TIMEOUT_S = 4.0
_REPLICAS_TIMEOUT_MS = 1000
_REST_S = 0.1  # after a failure, calls fail at once for this long, so that a queue of them doesn't each wait

Argument = str | bytes | int
Connect = Callable[[], AbstractConnection]

pack = cast("Callable[[tuple[Argument, ...]], bytes]", hiredis.pack_command)  # its stub allows one argument


class Unavailable(Exception):
    """Redis didn't answer, or can't do this just now. A write may or may not have happened."""


class Link:
    def __init__(self, connect: Connect, replicas: int = 0, timeout_s: float | None = None) -> None:
        self._connection = connect()
        self._replicas = replicas
        self._timeout_s = timeout_s
        self._commands: list[bytes] = []
        self._replies: list[asyncio.Future[Any] | None] = []
        self._shards: set[Shard] = set()
        self._pump: asyncio.Task[None] | None = None
        self._resting_until = 0.0
        self._confirmed = False

    def call(
        self, *command: Argument, shard: Shard | None = None, asking: bool = False
    ) -> asyncio.Future[Any]:
        """A command whose reply was lost is sent again, so each must be safe to repeat."""
        loop = asyncio.get_running_loop()
        if asking:
            self._commands.append(pack(("ASKING",)))
            self._replies.append(None)
        reply = loop.create_future()
        self._commands.append(pack(command))
        self._replies.append(reply)
        if self._replicas and shard:
            self._shards.add(shard)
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
                commands, replies, shards = self._commands, self._replies, self._shards
                self._commands, self._replies, self._shards = [], [], set()
                for reply, answer in zip(replies, await self._exchange(commands, shards), strict=True):
                    if reply is None or reply.cancelled():
                        continue
                    if isinstance(answer, Exception):
                        reply.set_exception(answer)
                    else:
                        reply.set_result(answer)
        finally:
            self._pump = None

    async def _exchange(self, commands: list[bytes], shards: set[Shard]) -> list[Any]:
        if monotonic() < self._resting_until:
            return [Unavailable("Redis can't be reached") for _ in commands]
        try:
            async with asyncio.timeout(self._timeout_s or TIMEOUT_S):
                try:
                    return await self._send_confirmed(commands, shards)
                except (RedisError, OSError):
                    # Most often the server closed an idle connection, and a new one works.
                    await self._connection.disconnect(nowait=True)
                    return await self._send_confirmed(commands, shards)
        except Exception as error:  # whatever it was, every caller is owed an answer
            with suppress(RedisError, OSError):
                await self._connection.disconnect(nowait=True)
            self._resting_until = monotonic() + _REST_S
            return [Unavailable(str(error) or "Redis didn't answer in time") for _ in commands]

    async def _send_confirmed(self, commands: list[bytes], shards: set[Shard]) -> list[Any]:
        if not shards:
            return await self._send(commands)
        if not self._confirmed:
            # While replicas are missing nothing is written, not even the pulse. So the clocks stop too.
            await self._send_fenced([], shards)
        return await self._send_fenced(commands, shards)

    async def _send_fenced(self, commands: list[bytes], shards: set[Shard]) -> list[Any]:
        """WAIT covers only its own connection's writes. One more write extends that to all that we read."""
        fences = [pack(part) for shard in shards for part in (("ASKING",), ("SET", shard.fence, ""))]
        self._confirmed = False
        answers = await self._send([*commands, *fences, pack(("WAIT", self._replicas, _REPLICAS_TIMEOUT_MS))])
        own, fenced, confirmations = (
            answers[: len(commands)],
            answers[len(commands) + 1 : -1 : 2],
            answers[-1],
        )
        if b"OK" not in fenced:
            # The shards have moved, or the server is full or a replica now: for each caller to deal with.
            return [
                answer if isinstance(answer, Exception) else Unavailable(str(fenced[0])) for answer in own
            ]
        if not isinstance(confirmations, int) or confirmations < self._replicas:
            raise Unavailable(f"{confirmations} of {self._replicas} replicas confirmed in time")
        self._confirmed = True
        return own

    async def _send(self, commands: list[bytes]) -> list[Any]:
        await self._connection.send_packed_command(b"".join(commands), check_health=False)
        answers: list[Any] = []
        for _ in commands:
            try:
                answers.append(await self._connection.read_response())
            except ResponseError as error:
                answers.append(error)
        return answers
