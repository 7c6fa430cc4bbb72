"""uvicorn's protocols, with limits on idle, stalled and flooding connections, and a draining shutdown."""

import asyncio
from random import random
from typing import Any

from websockets.frames import CloseCode, Frame

from services.api.uvicorn.connections import READ_BYTES, ClientConnection
from services.api.uvicorn.parsing import BoundedHttp
from services.api.uvicorn.peers import Peers
from services.api.uvicorn.websocket import DirectSocket
from services.platform.sockets.transport import SERVICE_RESTART

STALLED_FOR_S = 30.0
IDLE_FOR_S = 75  # longer than a proxy's idle time-out, so that the proxy closes first
# Pings only detect dead clients. Live ones get heartbeat frames, which cost a third as much.
PING_EVERY_S = 120
MAX_FRAGMENTS = 128
MAX_PINGS = 100  # pings and pongs together, in each period
PING_PERIOD_S = 10.0
_DRAIN_WITHIN_S = 1.5


def accept(peers: Peers | None, *, allows_other_origins: bool = False, **arguments: Any) -> ClientConnection:
    """The protocol for a new client. uvicorn supplies the other arguments."""
    http = Http(**arguments)
    http.allows_other_origins = allows_other_origins
    return ClientConnection(http, peers)


def _connection(transport: asyncio.Transport) -> ClientConnection | None:
    """The `ClientConnection` that wraps the transport's protocol, or None once it has closed."""
    under = transport.get_protocol()
    return under if isinstance(under, ClientConnection) else None


class _AbortWhenStalled(asyncio.Protocol):
    """Aborts a connection whose client has stopped reading. Closing it would wait for the client to read."""

    transport: asyncio.Transport
    _stall: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._stall = asyncio.get_running_loop().call_later(STALLED_FOR_S, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stall:
            self._stall.cancel()


class Http(_AbortWhenStalled, BoundedHttp):
    """HTTP with an idle timer. uvicorn's own runs only after a response, and only until the next byte."""

    _idle: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._idle = self.loop.call_later(IDLE_FOR_S, transport.close)

    def on_headers_complete(self) -> None:
        self._idle.cancel()
        if connection := _connection(self.transport):
            connection.charge_reads_to(dict(self.scope))
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        super().on_message_complete()
        if self.cycle and self.cycle.response_complete and not self.parser.should_upgrade():
            self._mark_idle()  # the response was sent before the whole request body had arrived

    def handle_websocket_upgrade(self) -> None:
        """uvicorn puts the WebSocket directly on the transport. This wraps it in our `Connection` again."""
        connection = _connection(self.transport)
        super().handle_websocket_upgrade()
        if connection and isinstance(socket := self.transport.get_protocol(), BoundedWebSocket):
            connection.protocol = socket
            self.transport.set_protocol(connection)
        self.parser = None  # type: ignore[assignment]  # a cycle, which uvicorn breaks only at a close

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete and not self.transport.is_closing():  # no pipelined request is left
            self._idle = self.loop.call_later(IDLE_FOR_S, self.transport.close)
            self._mark_idle()

    def _mark_idle(self) -> None:
        if connection := _connection(self.transport):
            connection.note_unanswered(0)
            connection.charge_reads_to(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle.cancel()
        super().connection_lost(exc)


class BoundedWebSocket(_AbortWhenStalled, DirectSocket):
    """A WebSocket with limits on pings and fragments. It ends if its client stalls or the node shuts down."""

    _pings = 0
    _period_ends_s = 0.0

    def start_keepalive(self) -> None:
        """Sends the first ping early by a random time, since after a restart all sockets open together."""
        self.last_ping_rtt = random() * (self.ping_interval or 0)
        super().start_keepalive()

    def handle_ping(self) -> None:
        if not self.transport.is_closing():
            super().handle_ping()
            self._count_ping()

    def handle_pong(self, event: Frame) -> None:
        super().handle_pong(event)
        self._count_ping()

    def handle_cont(self, event: Frame) -> None:
        if len(self.frames) < MAX_FRAGMENTS:
            super().handle_cont(event)
        else:
            self._fail(f"a message in over {MAX_FRAGMENTS} fragments")

    def caught_up(self) -> None:
        if (connection := _connection(self.transport)) and connection.held_bytes >= READ_BYTES:
            connection.note_unanswered(len(self.conn.reader.buffer) + sum(map(len, self.frames)))

    def _count_ping(self) -> None:
        if self._inbox.is_awaited():
            self.caught_up()  # otherwise hours of pongs would count as one large message
        if (now_s := self.loop.time()) >= self._period_ends_s:
            self._pings, self._period_ends_s = 0, now_s + PING_PERIOD_S
        self._pings += 1
        if self._pings > MAX_PINGS:
            self._fail(f"over {MAX_PINGS} pings and pongs in {PING_PERIOD_S:.0f} s")

    def _fail(self, reason: str) -> None:
        if not self.transport.is_closing():
            self.conn.fail(CloseCode.POLICY_VIOLATION, reason)
            self.handle_parser_exception()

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
