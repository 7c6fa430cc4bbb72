"""uvicorn's WebSocket protocol, with a short way out for updates.

Through ASGI, each frame costs a task switch and half a dozen layers of middleware, and a move sends one to
every seat. Here a frame that can go at once is written straight to the transport.
"""

from collections.abc import Callable
from struct import pack

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import OPEN

EXTENSION = "croupier.write_now"

WriteNow = Callable[[bytes], bool]
"""Sends UTF-8 text as one frame. False, and nothing is sent, if the socket is backed up or closing."""

_FINAL_TEXT = 0x81


class DirectSocket(WebSocketsSansIOProtocol):
    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if self.response.status_code == 101:
            self.scope["extensions"][EXTENSION] = {"write": self._write_now, "receive": self.receive}

    def send_receive_event_to_app(self) -> None:
        # uvicorn stops reading after each message, at two system calls a time. We stop only at a backlog.
        if self.read_paused or not self.queue.empty():
            super().send_receive_event_to_app()
        else:
            self.read_paused = True  # so that it finds nothing to pause
            super().send_receive_event_to_app()
            self.read_paused = False

    def _write_now(self, text: bytes) -> bool:
        if self.conn.state is not OPEN or self.transport.is_closing() or not self.writable.is_set():
            return False
        size = len(text)
        if size < 126:
            header = pack("!BB", _FINAL_TEXT, size)
        elif size < 65_536:
            header = pack("!BBH", _FINAL_TEXT, 126, size)
        else:
            header = pack("!BBQ", _FINAL_TEXT, 127, size)
        self.transport.write(header + text)
        return True
