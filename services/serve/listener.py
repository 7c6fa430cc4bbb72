"""The socket that an API node serves on."""

import errno
import http.client
import socket
from ipaddress import ip_address

import ifaddr

from services.platform.settings import StartupError

BACKLOG = 2048
LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def bind(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Binds a socket and listens. If the port is in use, the error tells the user to change `flag`."""
    try:
        addresses = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise StartupError(f"can't listen on {host!r}: no such host") from None
    # IPv4 first, since that is what most clients of `localhost` try.
    family, kind, protocol, _, address = min(addresses, key=lambda found: found[0] != socket.AF_INET)
    try:
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        # With SO_REUSEADDR, a port is ours only once we listen.
        listener.listen(BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartupError(f"port {port} on {host} is in use; choose another with {flag}") from None
        raise StartupError(f"can't listen on {host} port {port}: {error.strerror}") from None
    return listener


def url(listener: socket.socket) -> str:
    """The URL at which someone on this machine can reach the socket."""
    return _url(*_local_address(listener))


def network_urls(listener: socket.socket) -> list[str]:
    """The socket's URLs for other machines, if it listens on every address. 192.168.* comes first."""
    host, port, *_ = listener.getsockname()
    if host not in LOOPBACK_FOR:
        return []
    try:
        found = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    except OSError:  # a sandbox may hide the network interfaces; serve anyway
        return []
    addresses = {ip_address(ip if isinstance(ip, str) else ip[0]) for ip in found}
    usable = [
        str(address)
        for address in addresses
        if address.version == ip_address(host).version and not (address.is_loopback or address.is_link_local)
    ]
    return [_url(one, port) for one in sorted(usable, key=lambda one: (not one.startswith("192.168."), one))]


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_ready(listener: socket.socket) -> bool:
    connection = http.client.HTTPConnection(*_local_address(listener), timeout=1)
    try:
        connection.request("GET", "/readyz")
        return connection.getresponse().status == http.client.OK
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()


def _local_address(listener: socket.socket) -> tuple[str, int]:
    host, port, *_ = listener.getsockname()
    return LOOPBACK_FOR.get(host, host), port
