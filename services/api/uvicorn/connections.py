"""What lies under both protocols: a bound on each address's connections, and on each read."""

import asyncio
from collections import Counter
from collections.abc import Callable
from ipaddress import IPv6Address, ip_address

from uvicorn.protocols.utils import get_remote_addr

from services.api.http import addresses

CONNECTIONS_PER_ADDRESS = 3000  # all the sockets that it may have, and room for requests
READ_BYTES = 2048

# One serves every connection, since it is emptied as soon as it is filled.
_buffer = memoryview(bytearray(READ_BYTES))


class Peers:
    """Counts open connections by address. A trusted proxy speaks for many, and isn't counted."""

    def __init__(self, proxies: addresses.Networks) -> None:
        self._proxies = proxies
        self._open: Counter[str] = Counter()

    def admit(self, host: str) -> Callable[[], None] | None:
        """Gives a function to call when the connection ends, or None if it is one too many."""
        address = ip_address(host)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        if any(address in network for network in self._proxies):
            return lambda: None
        key = addresses.origin(host, (), ())
        if self._open[key] >= CONNECTIONS_PER_ADDRESS:
            return None
        self._open[key] += 1
        return lambda: self._release(key)

    def _release(self, key: str) -> None:
        self._open[key] -= 1
        if not self._open[key]:
            del self._open[key]


class Connection(asyncio.BufferedProtocol):
    """Passes a client's bytes to HTTP, and after an upgrade to the WebSocket, in small reads.

    A protocol can stop reading only between reads, and the loop's own are large enough for 40,000 frames.
    """

    _transport: asyncio.Transport

    def __init__(self, protocol: asyncio.Protocol, peers: Peers | None) -> None:
        self._protocol = protocol
        self._peers = peers
        self._release: Callable[[], None] | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._transport = transport
        self._protocol.connection_made(transport)
        if self._peers and (peer := get_remote_addr(transport)):
            self._release = self._peers.admit(peer[0])
            if not self._release:
                transport.abort()

    def upgrade(self, protocol: asyncio.Protocol) -> None:
        self._protocol = protocol

    def get_buffer(self, sizehint: int) -> memoryview:
        return _buffer

    def buffer_updated(self, nbytes: int) -> None:
        self._protocol.data_received(_buffer[:nbytes].tobytes())
        # After a full read, uvloop would read again at once, up to 32 times.
        if nbytes == READ_BYTES and self._transport.is_reading():
            self._transport.pause_reading()
            asyncio.get_running_loop().call_soon(self._resume)

    def _resume(self) -> None:
        """A protocol pauses only as it is given data, so this undoes no pause but our own."""
        if not self._transport.is_closing():
            self._transport.resume_reading()

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._release:
            self._release()
        self._protocol.connection_lost(exc)
