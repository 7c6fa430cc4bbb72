"""What a WebSocket route may get from the server, besides ASGI."""

from collections.abc import Callable

EXTENSION = "croupier.direct"
"""The ASGI extension under which the server offers `receive`, `write` and `drained`."""

SERVICE_RESTART = 1012
"""The close code with which the server tells a route that this node is stopping."""

WriteNow = Callable[[bytes], bool]
"""Sends UTF-8 text as one frame. False, and nothing is sent, if the socket is backed up or closing."""
