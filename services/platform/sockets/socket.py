"""A WebSocket as routes use it, and the frames that every one may send."""

from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect
from msgspec import Struct

from services.platform.limits.fair_share import Job
from services.platform.limits.quota import Quota
from services.platform.sockets import transport


class Socket:
    """A socket on which every way of being cut off raises `WebSocketDisconnect`."""

    def __init__(self, websocket: WebSocket, quota: Quota) -> None:
        self.quota = quota
        self._websocket = websocket
        # Remove the extension from the scope, to avoid a reference cycle.
        direct = websocket.scope.get("extensions", {}).pop(transport.EXTENSION, {})
        self._write_now: transport.WriteNow = direct.get("write", lambda *_: False)
        self._receive = direct.get("receive", websocket.receive)
        self._drained = direct.get("drained")

    async def receive(self) -> str | bytes:
        """The client's next frame. It is returned once the address's quota allows another frame to start."""
        message = await self._receive()
        await self.quota.wait_to_start()  # for a disconnect too, since thousands may hang up at once
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect(message["code"])
        frame: str | bytes = message.get("text") or message.get("bytes") or ""
        return frame

    async def send(self, frame: bytes) -> None:
        """Sends a frame, for a caller that is paced already, such as one that answers the client."""
        if self._write_now(frame):
            return
        try:
            await self._websocket.send({"type": "websocket.send", "text": frame.decode()})
        except RuntimeError as error:
            raise WebSocketDisconnect from error

    def push(self, frame: bytes, reply: bytes = b"") -> bool:
        """Writes a frame, and any reply, if they can go at once within the address's share. True if so."""
        share = self.quota.share
        return (not share or share.may_push(len(frame))) and self._write_now(frame, reply)

    async def deliver(self, frame: bytes) -> None:
        """Pushes a frame, or else waits until it may be sent."""
        if not self.push(frame):
            await self.drained()
            with Job(self.quota.share) as job:
                await job.take_slice()
                await self.send(frame)

    async def drained(self) -> None:
        """Waits until the socket's write buffer has drained."""
        if self._drained:
            await self._drained()

    async def close(self, code: int) -> None:
        with suppress(RuntimeError):
            await self._websocket.close(code)


class Refused(Struct, frozen=True, tag="refused"):
    """The answer to a frame that changed nothing. `status` is what HTTP would have answered."""

    id: str | None
    code: str
    detail: str
    status: int


class Heartbeat(Struct, frozen=True, tag="heartbeat"):
    """A sign of life at a quiet table. A client can ask for one with `{"type": "heartbeat"}`."""

    seq: int
    now: int
