"""What each address has of a node before any route sees it: connections, time to parse, and memory."""

import asyncio
from collections import deque
from collections.abc import Callable

from starlette.types import Scope

from services.platform.limits import addresses

CONNECTIONS_PER_ADDRESS = 3000  # all the sockets that it may have, and room for requests
PARSING_PER_ROUND_S = 0.002
LARGE_AT_ONCE = 64  # requests and frames, from their reading until they are answered


class Peer:
    """One address. Once it has had its time in a round of the event loop, its reads wait for a later one."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.connections = 0
        self.room_for_large = asyncio.Semaphore(LARGE_AT_ONCE)
        self._loop = asyncio.get_running_loop()
        self._spent_s = 0.0
        self._is_round_open = False
        self._waiting: deque[Callable[[], None]] = deque()

    def has_time(self) -> bool:
        return self._spent_s < PARSING_PER_ROUND_S and not self._waiting

    def spend(self, seconds: float) -> None:
        self._spent_s += seconds
        self._open_round()

    def defer(self, parse: Callable[[], None]) -> None:
        self._waiting.append(parse)
        self._open_round()

    def _open_round(self) -> None:
        if not self._is_round_open:
            self._is_round_open = True
            self._loop.call_soon(self._next_round)

    def _next_round(self) -> None:
        self._spent_s, self._is_round_open = 0.0, False
        while self._waiting and self._spent_s < PARSING_PER_ROUND_S:
            self._open_round()  # first, so that one that raises strands no other
            self._waiting.popleft()()


class Peers:
    """The addresses that have a connection open."""

    def __init__(self, proxies: addresses.Networks) -> None:
        self._proxies = proxies
        self._open: dict[str, Peer] = {}

    def join(self, host: str) -> Peer | None:
        """Counts a new connection. A trusted proxy speaks for many, and isn't counted."""
        address, is_proxy = addresses.identify(host, self._proxies)
        return None if is_proxy else self._join(address)

    def join_forwarded(self, scope: Scope) -> Peer:
        """Counts a proxy's connection as its client's, for one request or for a WebSocket."""
        return self._join(addresses.of(scope, self._proxies))

    def leave(self, peer: Peer) -> None:
        peer.connections -= 1
        if not peer.connections:
            del self._open[peer.address]

    def _join(self, address: str) -> Peer:
        peer = self._open[address] = self._open.get(address) or Peer(address)
        peer.connections += 1
        return peer
