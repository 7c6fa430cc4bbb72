"""A WebSocket, as routes and those who write to it use it."""

from contextlib import suppress
from functools import partial

from fastapi import WebSocket, WebSocketDisconnect

from services.platform.limits.fair_share import Job, Share
from services.platform.sockets import transport


class Socket:
    """A socket on which every way of being cut off is a `WebSocketDisconnect`."""

    def __init__(self, websocket: WebSocket, address: str, share: Share | None) -> None:
        self.address = address
        self.share = share
        self._websocket = websocket
        direct = websocket.scope.get("extensions", {}).pop(transport.EXTENSION, {})  # or it is a cycle
        self._write_now: transport.WriteNow = direct.get("write", lambda _: False)
        self._receive = direct.get("receive", websocket.receive)
        self._drained = direct.get("drained")
        self.push = partial(_push, share, self._write_now) if share else self._write_now
        """Writes a frame, if it can go at once and its address has room in this round."""

    async def take_turn(self) -> None:
        if self.share:
            await self.share.begin()

    async def receive(self) -> str | bytes:
        message = await self._receive()
        if message["type"] == "websocket.disconnect":
            await self.take_turn()  # thousands may hang up at once
            raise WebSocketDisconnect(message["code"])
        frame: str | bytes = message.get("text") or message.get("bytes") or ""
        return frame

    async def send(self, frame: bytes) -> None:
        if self._write_now(frame):
            return
        try:
            await self._websocket.send({"type": "websocket.send", "text": frame.decode()})
        except RuntimeError as error:
            raise WebSocketDisconnect from error

    async def deliver(self, frame: bytes) -> None:
        """Sends a frame that nobody asked for just now, within its address's share of the node."""
        if not self.push(frame):
            await self.drained()
            with Job(self.share) as job:
                await job.take_turn()
                await self.send(frame)

    async def drained(self) -> None:
        """Waits while the socket is backed up."""
        if self._drained:
            await self._drained()

    async def close(self, code: int) -> None:
        with suppress(RuntimeError):
            await self._websocket.close(code)


def _push(share: Share, write_now: transport.WriteNow, frame: bytes) -> bool:
    return share.may_push(len(frame)) and write_now(frame)
