"""Limits that apply to each address before any route runs: connections, parsing time and memory."""

import asyncio

from starlette.types import Scope

from services.platform.limits import addresses
from services.platform.limits.rounds import RoundBudget

CONNECTIONS_PER_ADDRESS = 3000  # an address's limit of WebSockets, plus room for HTTP requests
PARSING_PER_ROUND_S = 0.002
LARGE_AT_ONCE = 64  # how many large requests and frames from one address may await an answer


class Peer:
    """One address. Once it has used its `parsing` seconds in a round of the event loop, its reads wait."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.connections = 0
        self.room_for_large = asyncio.Semaphore(LARGE_AT_ONCE)
        self.parsing = RoundBudget(PARSING_PER_ROUND_S)


class Peers:
    def __init__(self, proxies: addresses.Networks) -> None:
        self._proxies = proxies
        self._open: dict[str, Peer] = {}

    def join(self, host: str) -> Peer | None:
        """Counts a new connection. A trusted proxy's aren't counted, since it carries many clients."""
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
