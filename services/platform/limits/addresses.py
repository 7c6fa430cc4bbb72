"""Where a request comes from, as far as limits are concerned."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from starlette.types import Scope

Networks = tuple[IPv4Network | IPv6Network, ...]

_LONGEST_ADDRESS = 64


def of(scope: Scope, proxies: Networks) -> str:
    forwarded = [value for name, value in scope["headers"] if name == b"x-forwarded-for"] if proxies else []
    return origin(peer_of(scope), b",".join(forwarded).decode("latin-1").split(","), proxies)


def peer_of(scope: Scope) -> str:
    """The address at the other end of the request's connection."""
    return str(scope["client"][0]) if scope.get("client") else ""


def origin(peer: str, forwarded: Sequence[str], proxies: Networks) -> str:
    """The client's address: the nearest hop that isn't a trusted proxy.

    The client could forge any hop before that one.
    """
    key, trusted = identify(peer, proxies)
    for hop in reversed(forwarded):
        if not trusted or (found := _read(hop.strip()[:_LONGEST_ADDRESS], proxies)) is None:
            break
        key, trusted = found
    return key


def identify(peer: str, proxies: Networks) -> tuple[str, bool]:
    """The address under which a connection's peer is limited, and whether the peer is a trusted proxy."""
    return _read(peer, proxies) or ("unknown", False)


@lru_cache(maxsize=4096)
def _read(text: str, proxies: Networks) -> tuple[str, bool] | None:
    """Like `identify`, or None if it is no address. IPv6 counts by /64, since a household has a whole one."""
    if text.startswith("[") or text.count(":") == 1:  # some proxies add the port
        text = text[1:].partition("]")[0] if text.startswith("[") else text.partition(":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    key = address if isinstance(address, IPv4Address) else IPv6Network((int(address), 64), strict=False)
    return str(key), any(address in network for network in proxies)
