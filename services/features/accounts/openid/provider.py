"""Every request to the OpenID provider. None is made until somebody signs in."""

import asyncio
from math import inf
from ssl import SSLContext
from time import monotonic
from typing import Any, TypeVar
from urllib.parse import quote_plus, urlsplit

import httpx
import msgspec
import structlog
from msgspec import Struct

from engine.messages import Refusal
from services.platform import tls
from services.platform.context import Context
from services.platform.errors import Rejected, Unauthorized
from services.platform.settings import Settings, openid

Reply = TypeVar("Reply")

WITHIN_S = 5.0
MOST_REPLY_BYTES = 256 * 1024
FETCH_EVERY_S = 1.0
"""However many sign-ins ask, a node fetches the provider's configuration and keys no more often than this."""
KEPT_S = 300.0
"""How long they are used for, and so how long a key may still work after the provider has withdrawn it."""

_MOST_EXCHANGES = 32
_KNOWN_ERRORS = ("invalid_request", "invalid_client", "unauthorized_client", "unsupported_grant_type")

log = structlog.get_logger()


class Discovery(Struct, frozen=True):
    """The parts that we use of the provider's `/.well-known/openid-configuration`."""

    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    token_endpoint_auth_methods_supported: tuple[str, ...] = ()


class _KeySet(Struct, frozen=True):
    keys: list[dict[str, Any]]


class Published(Struct, frozen=True):
    """The provider's configuration and keys. `fetched_at_s` is when the fetch began, by `monotonic`."""

    discovery: Discovery
    keys: list[dict[str, Any]]
    fetched_at_s: float


class _TokenReply(Struct, frozen=True):
    id_token: str = ""
    error: str = ""


class _ProviderFault(Exception):
    """What is wrong with the provider, for the operator's log. It must hold no secret."""


def name_of(settings: Settings) -> str | None:
    """What players call the provider, or None if the service has none."""
    return (settings.oidc_name or urlsplit(settings.oidc_issuer).hostname) if settings.oidc_issuer else None


def of(context: Context) -> "Provider":
    if not context.settings.oidc_issuer:
        raise Refusal("no_provider", "This service has no OpenID provider.")
    return context.shared(Provider)


class Provider:
    """One node's view of the provider."""

    def __init__(self, context: Context) -> None:
        self.settings = context.settings
        self._published: Published | None = None
        self._tried_at_s = -inf
        self._fetching = asyncio.Lock()
        self._exchanges = asyncio.Semaphore(_MOST_EXCHANGES)
        self._tls: SSLContext | None = None

    async def published(self, since_s: float | None = None) -> Published:
        """The configuration and keys, as fetched after `since_s` or else within `KEPT_S`.

        Callers that wait together share one fetch, and its failure too.
        """
        asked_at_s = monotonic()
        since_s = asked_at_s - KEPT_S if since_s is None else since_s
        if found := self._fetched_after(since_s):
            return found
        async with self._fetching:
            if not self._fetched_after(since_s) and self._tried_at_s < asked_at_s:
                await asyncio.sleep(max(0, self._tried_at_s + FETCH_EVERY_S - monotonic()))
                self._tried_at_s = monotonic()
                try:
                    async with asyncio.timeout(WITHIN_S):
                        self._published = await self._fetch()
                except (_ProviderFault, TimeoutError) as fault:
                    _report(fault)
        if found := self._fetched_after(since_s):
            return found
        raise self._unavailable()

    async def exchange(self, code: str, verifier: str, redirect_uri: str) -> str:
        """Trades an authorization code for an ID token, which the caller must still verify."""
        discovery = (await self.published()).discovery
        id, secret = self.settings.oidc_client_id, self.settings.oidc_client_secret
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "code_verifier": verifier,
            "redirect_uri": redirect_uri,
        }
        methods, auth = discovery.token_endpoint_auth_methods_supported, None
        if not secret:
            form["client_id"] = id
        elif "client_secret_post" in methods and "client_secret_basic" not in methods:
            form |= {"client_id": id, "client_secret": secret}
        else:
            auth = quote_plus(id), quote_plus(secret)  # RFC 6749, section 2.3.1
        try:
            async with asyncio.timeout(WITHIN_S), self._exchanges:
                reply = await self._request(discovery.token_endpoint, _TokenReply, form, auth)
            if reply.error == "invalid_grant":
                raise Unauthorized("That sign-in has expired, or has been used. Start again.")
            if not reply.id_token:
                why = reply.error if reply.error in _KNOWN_ERRORS else "no ID token"
                raise _ProviderFault(f"a code was answered with {why}; check the client's id and secret")
        except (_ProviderFault, TimeoutError) as fault:
            _report(fault)
            raise self._unavailable() from None
        return reply.id_token

    def _fetched_after(self, since_s: float) -> Published | None:
        return self._published if self._published and self._published.fetched_at_s >= since_s else None

    async def _fetch(self) -> Published:
        issuer = self.settings.oidc_issuer
        found = await self._request(f"{issuer.rstrip('/')}/.well-known/openid-configuration", Discovery)
        if found.issuer != issuer:
            raise _ProviderFault(f"it calls itself {found.issuer[:200]!r}, which isn't CROUPIER_OIDC_ISSUER")
        for url in (found.authorization_endpoint, found.token_endpoint, found.jwks_uri):
            if not openid.is_safe(url, allows_loopback=openid.is_loopback(issuer)):
                raise _ProviderFault(f"its address {url[:200]!r} isn't an https one")
        return Published(found, (await self._request(found.jwks_uri, _KeySet)).keys, self._tried_at_s)

    async def _request(
        self,
        url: str,
        as_type: type[Reply],
        form: dict[str, str] | None = None,
        auth: tuple[str, str] | None = None,
    ) -> Reply:
        """Sends a GET, or with a `form` a POST. It follows no redirect."""
        self._tls = self._tls or await asyncio.to_thread(tls.context)  # it reads many files
        # The reply is taken uncompressed, so that the limit on its size holds.
        headers, body = {"Accept": "application/json", "Accept-Encoding": "identity"}, b""
        try:
            async with (
                httpx.AsyncClient(verify=self._tls, trust_env=not openid.is_loopback(url), auth=auth) as http,
                http.stream("POST" if form else "GET", url, data=form, headers=headers) as reply,
            ):
                if reply.status_code not in ((200, 400, 401) if form else (200,)):
                    raise _ProviderFault(f"{url} answered with status {reply.status_code}")
                async for chunk in reply.aiter_raw():
                    if len(body := body + chunk) > MOST_REPLY_BYTES:
                        raise _ProviderFault(f"{url} answered with over {MOST_REPLY_BYTES} bytes")
            return msgspec.json.decode(body, type=as_type)
        except httpx.ConnectError as error:
            raise _ProviderFault(f"{url} can't be reached: {error}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:  # their words may quote a reply, and its tokens
            raise _ProviderFault(f"{url} failed with {type(error).__name__}") from None
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise _ProviderFault(f"{url} answered with JSON that can't be used: {error}") from None

    def _unavailable(self) -> Rejected:
        detail = f"Signing in with {name_of(self.settings)} isn't working just now. Try again later."
        return Rejected(503, "provider_unavailable", detail)


def _report(fault: Exception) -> None:
    log.warning("openid_provider_failed", error=str(fault) or f"it gave no answer within {WITHIN_S} s")
