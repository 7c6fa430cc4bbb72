"""uvicorn's WebSocket protocol, with a shortcut that bypasses ASGI for commands and updates.

Through ASGI, each frame costs a task switch and half a dozen layers of middleware, and a move sends one to
every seat. Here a frame that can go at once is written straight to the transport.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Mapping
from struct import pack
from typing import Any

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import OPEN

from services.platform.sockets.transport import EXTENSION

Message = Mapping[str, Any]

_FINAL_TEXT = 0x81
_MOST_BUFFERED_BYTES = 4096  # on top of the kernel's. It is low since 2,000 sockets may never be read


class _Inbox:
    """Replaces uvicorn's `asyncio.Queue`. If its one reader is waiting, a message goes straight to it."""

    __slots__ = ("_backlog", "_loop", "_reader")

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._backlog: deque[Message | str | bytes] = deque()  # bare payloads take a quarter of the memory
        self._reader: asyncio.Future[Message] | None = None

    def put_nowait(self, message: Message) -> None:
        if self._reader and not self._reader.done():
            self._reader.set_result(message)
            self._reader = None
        else:
            self._backlog.append(message.get("text", message.get("bytes", message)))

    def get(self) -> asyncio.Future[Message]:
        reader = self._loop.create_future()
        if not self._backlog:
            self._reader = reader
        elif isinstance(first := self._backlog.popleft(), str | bytes):
            reader.set_result(
                {"type": "websocket.receive", "text" if isinstance(first, str) else "bytes": first}
            )
        else:
            reader.set_result(first)
        return reader

    def is_awaited(self) -> bool:
        return self._reader is not None and not self._reader.done()

    def empty(self) -> bool:
        return not self._backlog


class DirectSocket(WebSocketsSansIOProtocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._inbox = _Inbox(self.loop)
        self.queue = self._inbox  # type: ignore[assignment]
        super().connection_made(transport)
        self.transport.set_write_buffer_limits(_MOST_BUFFERED_BYTES)

    def send_receive_event_to_app(self) -> None:
        """Queues a message. uvicorn then stops reading, which is needless if the route is waiting for it."""
        if self.read_paused or not self._inbox.is_awaited():
            super().send_receive_event_to_app()
        else:
            self.read_paused = True  # so that uvicorn doesn't pause the transport
            super().send_receive_event_to_app()
            self.read_paused = False

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if self.response.status_code == 101:
            self.scope["extensions"][EXTENSION] = {
                "receive": self._receive,
                "write": self._write_now,
                "drained": self.writable.wait,
            }

    def start_keepalive(self) -> None:
        """Also frees the handshake's headers, which are a tenth of an open socket's memory."""
        self.request.headers.clear()
        self.response.headers.clear()
        super().start_keepalive()

    def caught_up(self) -> None:
        """A hook, called when the route has handled every complete message that has been read."""

    def _receive(self) -> Awaitable[Message]:
        if self._inbox.empty():
            self.caught_up()
            if self.read_paused:
                self.read_paused = False
                self.transport.resume_reading()
        return self._inbox.get()

    def _write_now(self, text: bytes, following: bytes = b"") -> bool:
        if self.conn.state is not OPEN or self.transport.is_closing() or not self.writable.is_set():
            return False
        self.transport.write(_framed(text) + _framed(following) if following else _framed(text))
        return True


def _framed(text: bytes) -> bytes:
    size = len(text)
    if size < 126:
        return pack("!BB", _FINAL_TEXT, size) + text
    if size < 65_536:
        return pack("!BBH", _FINAL_TEXT, 126, size) + text
    return pack("!BBQ", _FINAL_TEXT, 127, size) + text
