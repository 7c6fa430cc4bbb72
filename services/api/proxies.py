"""Notices requests that come through a proxy that isn't trusted, whose players all share one limit."""

from time import monotonic

import structlog
from starlette.types import Scope

from services.platform.context import Context
from services.platform.limits import addresses

REPORTED_FOR_S = 3600

_FORWARDING = frozenset((b"forwarded", b"x-forwarded-for", b"x-real-ip", b"x-forwarded-proto"))
_ADVICE = (
    "Requests come through a proxy that isn't trusted, so all its players share one address's limits."
    " If the proxy is yours, add its address to CROUPIER_TRUSTED_PROXIES. If not, do nothing."
)

log = structlog.get_logger()


class Proxies:
    def __init__(self, context: Context) -> None:
        self._trusted = context.settings.proxy_networks()
        self._has_limits = context.settings.rate_limits == "on"
        self._latest: str | None = None
        self._seen_at_s = 0.0

    @property
    def untrusted(self) -> str | None:
        """The untrusted address that last sent a forwarded request, if that was within the last hour."""
        return self._latest if monotonic() - self._seen_at_s < REPORTED_FOR_S else None

    def inspect(self, scope: Scope) -> None:
        if not self._has_limits or _FORWARDING.isdisjoint(dict(scope["headers"])):
            return
        address, is_trusted = addresses.identify(addresses.peer_of(scope), self._trusted)
        if not is_trusted:
            if self._latest is None:  # only once, since any client can send these headers
                log.warning("proxy_not_trusted", address=address, advice=_ADVICE)
            self._latest, self._seen_at_s = address, monotonic()
