"""What a WebSocket route may get from the server, besides ASGI."""

from typing import Protocol

EXTENSION = "croupier.direct"
"""The ASGI extension under which the server offers `receive`, `write` and `drained`."""

SERVICE_RESTART = 1012
"""The close code with which the server tells a route that this node is stopping."""


class WriteNow(Protocol):
    def __call__(self, text: bytes, following: bytes = b"", /) -> bool:
        """Sends UTF-8 text as a frame, and any `following` text as another, in one write.

        It returns False, and sends nothing, if the socket is backed up or closing.
        """
