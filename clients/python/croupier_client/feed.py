"""A player's feed, followed in the background so that their entropy reaches every table's deals."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import suppress
from typing import Any

from croupier_client.entropy import Contributor, Secrets
from croupier_client.errors import CroupierError, Refused, Unreachable
from croupier_client.transport import LOST_SOCKET, Backoff, Transport, next_frame
from croupier_client.types import Feed, NextDeal

_RETRY_S = 2.0

log = logging.getLogger("croupier_client")


class FeedFollower:
    """A client's one feed socket.

    It serves every reader, and sends the commitments and reveals that are due.
    """

    def __init__(self, transport: Transport, secrets: Secrets) -> None:
        self._transport, self._secrets = transport, secrets
        self._latest: Feed | None = None
        self._failure: Exception | None = None
        self._changed = asyncio.Event()
        self._following: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._open_tables: list[tuple[str, Callable[[], None]]] = []
        self._contributors: dict[str, Contributor] = {}
        self._is_closed = False

    def start(self) -> None:
        """Follows the feed from now on, unless it does already."""
        if not self._is_closed and (self._following is None or self._following.done()):
            self._latest = self._failure = None
            self._following = self._track(asyncio.create_task(self._follow()))

    def reconnect(self) -> None:
        """Replaces the socket, if there is one."""
        if self._following:
            self._following.cancel()
            self._following = None
            self.start()

    async def close(self) -> None:
        self._is_closed, self._failure = True, CroupierError("This client is closed.")
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._wake()

    async def frames(self) -> AsyncGenerator[Feed, None]:
        """Yields the feed each time that it changes. A slow reader skips to the latest frame."""
        self.reconnect()  # only a new socket's first frame is sure to include what the caller has just done
        self.start()
        seen = None
        while True:
            if self._failure:
                raise self._failure
            if self._latest is None or self._latest is seen:
                await self._changed.wait()
            else:
                yield (seen := self._latest)

    def table_opened(self, table: str, on_hang_up: Callable[[], None]) -> None:
        """Leaves a table's entropy to its open `AsyncTable`, which sends it on the table's own socket."""
        self._open_tables.append((table, on_hang_up))

    def table_closed(self, table: str, on_hang_up: Callable[[], None], is_seated: bool) -> None:
        self._open_tables.remove((table, on_hang_up))
        if is_seated:
            self.start()
            self._contribute()

    async def _follow(self) -> None:
        """Follows the feed.

        If the service stays unreachable, readers get the error, but this keeps retrying.
        """
        while True:
            try:
                await self._read_frames()
            except Exception as error:
                self._failure = error
                self._wake()
                if not isinstance(error, Unreachable):
                    log.warning("Stopped following the feed, and so adding entropy to deals: %s", error)
                    return
            await asyncio.sleep(_RETRY_S)

    async def _read_frames(self) -> None:
        backoff = Backoff(self._transport)
        while True:
            try:
                async with self._transport.socket("/v1/me/live") as socket:
                    hang_ups = None
                    while True:
                        frame: Any = await next_frame(socket)
                        backoff.reset()
                        if frame["type"] == "feed":
                            if hang_ups != (hang_ups := frame.get("hang_ups", 0)):
                                self._allow_new_commitments()
                            self._latest, self._failure = frame, None
                            self._contribute()
                            self._wake()
            except (*LOST_SOCKET, Refused) as error:
                if isinstance(error, Refused) and not error.may_pass:
                    raise
                await backoff.wait(error)

    def _allow_new_commitments(self) -> None:
        """Lets every table commit again: a device that has disconnected may have held the seat's entropy."""
        for contributor in self._contributors.values():
            contributor.allow_another_commitment()
        for _, on_hang_up in self._open_tables:
            on_hang_up()

    def _contribute(self) -> None:
        listed = self._latest.get("deals", []) if self._latest and not self._is_closed else []
        deals = {deal["table"]: deal for deal in listed if deal["table"] not in dict(self._open_tables)}
        self._contributors = {
            table: self._contributors.get(table) or Contributor(self._transport, self._secrets)
            for table in deals
        }
        for table, contributor in self._contributors.items():
            if contributor.should_answer(deals[table]):
                self._track(asyncio.create_task(self._answer(contributor, deals[table])))

    async def _answer(self, contributor: Contributor, deal: NextDeal) -> None:
        async def send(command: Mapping[str, Any]) -> None:
            await self._transport.request("POST", f"/v1/tables/{deal['table']}/commands", command)

        try:
            with suppress(Refused):  # the deal went ahead, or the seat is gone
                await contributor.answer(deal, send)
        except CroupierError as error:
            log.warning("Can't add entropy to the deal at table %s: %s", deal["table"], error)

    def _track(self, task: asyncio.Task[None]) -> asyncio.Task[None]:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
