"""Which addresses an OpenID provider may have."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    return False


def is_safe(url: str, *, allows_loopback: bool = True) -> bool:
    """Whether nobody on the network can read or change what is sent to this address."""
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = url.isascii() and url.isprintable() and not set(url) & set(" #\\")
        if is_plain and parts.hostname and parts.port != 0 and "@" not in parts.netloc:
            return parts.scheme == "https" or (
                parts.scheme == "http" and allows_loopback and is_loopback(url)
            )
    return False
