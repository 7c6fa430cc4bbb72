"""Gives each request an id, a log line, and a problem document if it fails or is one too many."""

import re
from secrets import token_hex
from time import perf_counter

import structlog
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from services.api.http import addresses, problems
from services.api.http.limits import Limits

_USABLE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PROBES = ("/healthz", "/readyz", "/metrics")

log = structlog.get_logger()


class RequestMiddleware:
    """The outermost layer of every request."""

    def __init__(self, app: ASGIApp, limits: Limits, proxies: addresses.Networks) -> None:
        self._app = app
        self._limits = limits
        self._proxies = proxies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id = offered if _USABLE_ID.fullmatch(offered) else token_hex(8)
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(request=request_id)
        if scope["type"] == "websocket":
            return await self._app(scope, receive, send)

        began, status = perf_counter(), 0

        async def send_traced(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                ours = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message.get("headers", ()), *ours]
            await send(message)

        try:
            if scope["path"] not in _PROBES:
                _charge(self._limits, HTTPConnection(scope), addresses.of(scope, self._proxies))
            await self._app(scope, receive, send_traced)
        except ClientDisconnect:
            return None
        except Exception as error:
            if status:
                raise  # too late for a problem document; a cut-off body tells the client
            await problems.response(error)(scope, receive, send_traced)
        path = getattr(scope.get("route"), "path", None)
        (log.debug if path in _PROBES or status == 429 else log.info)(
            "request",
            method=scope["method"],
            route=path,
            status=status,
            ms=round((perf_counter() - began) * 1000, 1),
        )
        return None


def _charge(limits: Limits, request: HTTPConnection, address: str) -> None:
    if not request.scope["path"].startswith("/v1/"):
        limits.pages.charge_address(address)
    elif "authorization" in request.headers:
        limits.requests.charge_address(address)
    else:
        limits.requests.charge(None, address)
