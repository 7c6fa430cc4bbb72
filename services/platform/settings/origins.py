"""Reads a list of web origins. A browser spells each origin in exactly one way, so no other can match."""

import re
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import urlsplit

ANY = "*"

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NOT_FOR_PAGES = ("file", "ws", "wss")
_FORM = "write SCHEME://HOST or SCHEME://HOST:PORT, as in https://play.example.org"


def parse(text: str) -> tuple[str, ...]:
    """The origins in a list that is separated by commas or spaces. Raises ValueError for a wrong one."""
    entries = tuple(text.replace(",", " ").split())
    if entries == (ANY,):
        return entries
    for entry in entries:
        if "@" in entry:
            raise ValueError("an origin can't have a user name or a password")  # so the entry isn't quoted
        if ANY in entry:
            raise ValueError(f"{entry!r} has a wildcard: list each origin, or write {ANY} alone for all")
        if not entry.isascii():
            raise ValueError(f"{entry!r} isn't ASCII: write the host as browsers send it, with xn--")
        if (spelled := _as_browsers_spell(entry)) is None:
            raise ValueError(f"{entry!r} isn't an origin: {_FORM}")
        if spelled != entry:
            raise ValueError(
                f"{entry!r} would match no page: write {spelled}."
                " An origin has no path, final slash, capital letter or default port"
            )
    return entries


def _as_browsers_spell(url: str) -> str | None:
    """The origin of a page at this URL, or None if it has none."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        if ":" in host:
            host = f"[{IPv6Address(host)}]"
        elif re.fullmatch(r"[\d.]+", host):
            IPv4Address(host)
        elif not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?", host):
            return None
    except ValueError:
        return None
    if not parts.scheme or parts.scheme in _NOT_FOR_PAGES:
        return None
    is_default = port in (None, _DEFAULT_PORTS.get(parts.scheme))
    return f"{parts.scheme}://{host}" + ("" if is_default else f":{port}")
