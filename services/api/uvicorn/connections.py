"""Reads from each client in small pieces, so that one address can't monopolise the event loop."""

import asyncio
from functools import partial
from time import perf_counter

from starlette.types import Scope
from uvicorn.protocols.utils import get_remote_addr

from services.api.uvicorn.peers import CONNECTIONS_PER_ADDRESS, Peer, Peers

READ_BYTES = 2048
LARGE_BYTES = 4096

# All connections share one buffer, since each read is copied out of it at once.
_buffer = memoryview(bytearray(READ_BYTES))


class ClientConnection(asyncio.BufferedProtocol):
    """Passes a client's bytes to HTTP, and after an upgrade to the WebSocket, in small reads.

    A protocol can stop reading only between reads, and the loop's own are large enough for 40,000 frames.
    A protocol pauses only while it handles data, so resuming here never undoes the protocol's own pause.
    """

    _transport: asyncio.Transport

    def __init__(self, protocol: asyncio.Protocol, peers: Peers | None) -> None:
        self.protocol = protocol
        self._peers = peers
        self._peer: Peer | None = None
        self._is_proxy = False
        self.held_bytes = 0
        self._room: asyncio.Semaphore | None = None
        self._waiting_for_room: asyncio.Task[None] | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._transport = transport
        self.protocol.connection_made(transport)
        if self._peers and (remote := get_remote_addr(transport)):
            self._peer = self._peers.join(remote[0])
            self._is_proxy = self._peer is None
            if self._peer and self._peer.connections > CONNECTIONS_PER_ADDRESS:
                transport.abort()

    def charge_reads_to(self, request: Scope | None) -> None:
        """On a trusted proxy's connection, charges further reads to this request's client, or to nobody."""
        if self._peers and self._is_proxy:
            if self._peer:
                self._peers.leave(self._peer)
            self._peer = self._peers.join_forwarded(request) if request else None

    def note_unanswered(self, size_bytes: int) -> None:
        """Records how many bytes have been read from the client for requests that aren't answered yet."""
        self.held_bytes = size_bytes
        if self._room and size_bytes < LARGE_BYTES:
            self._room.release()
            self._room = None

    def get_buffer(self, sizehint: int) -> memoryview:
        return _buffer

    def buffer_updated(self, nbytes: int) -> None:
        data, peer = _buffer[:nbytes].tobytes(), self._peer
        if peer and self.held_bytes >= LARGE_BYTES and not self._room:
            self._transport.pause_reading()
            self._waiting_for_room = asyncio.create_task(self._wait_for_room(peer, data))
        elif peer and not peer.parsing.has_room():
            self._transport.pause_reading()
            peer.parsing.defer(partial(self._parse_deferred, data))
        else:
            self._parse(data)

    def pause_writing(self) -> None:
        self.protocol.pause_writing()

    def resume_writing(self) -> None:
        self.protocol.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._waiting_for_room:
            self._waiting_for_room.cancel()
        self.note_unanswered(0)
        if self._peers and self._peer:
            self._peers.leave(self._peer)
        self._peers = self._peer = None
        self.protocol.connection_lost(exc)

    async def _wait_for_room(self, peer: Peer, data: bytes) -> None:
        await peer.room_for_large.acquire()
        self._room, self._waiting_for_room = peer.room_for_large, None
        self.note_unanswered(self.held_bytes)  # the request may have been answered during the wait
        peer.parsing.defer(partial(self._parse_deferred, data))

    def _parse(self, data: bytes) -> None:
        began_s = perf_counter()
        self.held_bytes += len(data)
        self.protocol.data_received(data)
        if self._peer:
            self._peer.parsing.spend(perf_counter() - began_s)
        # After a full read, uvloop would read again at once, up to 32 times.
        if len(data) == READ_BYTES and self._transport.is_reading():
            self._transport.pause_reading()
            asyncio.get_running_loop().call_soon(self._resume)

    def _parse_deferred(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.resume_reading()
            try:
                self._parse(data)
            except Exception:
                self._transport.abort()  # the event loop does the same when a read fails
                raise

    def _resume(self) -> None:
        if not self._transport.is_closing():
            self._transport.resume_reading()
