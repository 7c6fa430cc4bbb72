"""uvicorn's protocols, with limits on idle and stalled connections, and a draining shutdown."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from services.api.live.transport import SERVICE_RESTART
from services.api.uvicorn.websocket import DirectSocket

STALLED_FOR_S = 30.0
IDLE_FOR_S = 75  # longer than a proxy's, so that the proxy is the one to hang up
_DRAIN_WITHIN_S = 1.5


class _AbortWhenStalled(asyncio.Protocol):
    """Aborts a connection that stays backed up. Closing it would wait for the client to read the rest."""

    transport: asyncio.Transport
    _stall: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._stall = asyncio.get_running_loop().call_later(STALLED_FOR_S, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stall:
            self._stall.cancel()


class Http(_AbortWhenStalled, HttpToolsProtocol):
    """HTTP with an idle timer. uvicorn's own runs only after a response, and only until the next byte."""

    _idle: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._idle = self.loop.call_later(IDLE_FOR_S, transport.close)

    def on_headers_complete(self) -> None:
        self._idle.cancel()
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete and not self.transport.is_closing():  # or more are in the pipeline
            self._idle = self.loop.call_later(IDLE_FOR_S, self.transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle.cancel()
        super().connection_lost(exc)


class Socket(_AbortWhenStalled, DirectSocket):
    """A WebSocket that can't outlive its client or this node."""

    def keepalive_timeout(self) -> None:
        super().keepalive_timeout()
        self.transport.abort()

    def shutdown(self) -> None:
        """Queues a disconnect behind the commands already read. The route closes on reaching it."""
        if self.close_sent or not self.handshake_initiated:
            super().shutdown()
        else:
            self.queue.put_nowait({"type": "websocket.disconnect", "code": SERVICE_RESTART})
        self.loop.call_later(_DRAIN_WITHIN_S, self._hang_up)

    def _hang_up(self) -> None:
        if not self.transport.is_closing():
            super().shutdown()
        self.transport.abort()
