"""How connections end: when a client stops reading, and when this node stops."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from services.api.sockets import DirectSocket

STALLED_FOR_S = 30.0
SERVICE_RESTART = 1012
_DRAIN_WITHIN_S = 1.5


class _Impatient(asyncio.Protocol):
    """Aborts a connection that stays backed up. Closing it would wait for the client to read the rest."""

    transport: asyncio.Transport
    _stall: asyncio.TimerHandle | None = None

    def _stalled(self) -> None:
        self._stall = asyncio.get_running_loop().call_later(STALLED_FOR_S, self.transport.abort)

    def _unstalled(self) -> None:
        if self._stall:
            self._stall.cancel()


class Http(HttpToolsProtocol, _Impatient):
    def pause_writing(self) -> None:
        super().pause_writing()
        self._stalled()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._unstalled()


class Socket(DirectSocket, _Impatient):
    def pause_writing(self) -> None:
        super().pause_writing()
        self._stalled()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._unstalled()

    def keepalive_timeout(self) -> None:
        super().keepalive_timeout()
        self.transport.abort()

    def shutdown(self) -> None:
        """Word of the restart queues behind the commands already read. The route closes on reaching it."""
        if self.close_sent or not self.handshake_initiated:
            super().shutdown()
        else:
            self.queue.put_nowait({"type": "websocket.disconnect", "code": SERVICE_RESTART})
        self.loop.call_later(_DRAIN_WITHIN_S, self._hang_up)

    def _hang_up(self) -> None:
        if not self.transport.is_closing():
            super().shutdown()
        self.transport.abort()
