"""Gives each request an id, its turn, a log line, and a problem document if it fails or is one too many."""

import re
from secrets import token_hex
from time import perf_counter

import structlog
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from events.store.pacing import pace
from services.features.moderation import operator
from services.platform.http import problems
from services.platform.http.node import Node, bearer_token, claims_login
from services.platform.http.problems import TooMany
from services.platform.limits import addresses
from services.platform.limits.fair_share import Job, Share
from services.platform.limits.limits import Limits

_USABLE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PROBES = ("/healthz", "/readyz")
_MOST_WAITING = 2500  # above the limit on sockets, which all catch up at once after a restart
_LARGE_BODY_BYTES = 4096
_LIFTED = Limits(on=False)

log = structlog.get_logger()


class RequestMiddleware:
    """The outermost layer of every request."""

    def __init__(self, app: ASGIApp, node: Node) -> None:
        self._app = app
        self._node = node

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        offered = request.headers.get("x-request-id", "")
        request_id = offered if _USABLE_ID.fullmatch(offered) else token_hex(8)
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(request=request_id)
        if scope["type"] == "websocket":
            return await self._app(scope, receive, send)

        began, status = perf_counter(), 0
        address = addresses.of(scope, self._node.proxies)
        # The operator can act even from an address that is flooding.
        is_operator = operator.recognise(self._node.context.settings, bearer_token(request) or "")
        limits = scope["limits"] = _LIFTED if is_operator else self._node.limits
        share, path = limits.share(address), scope["path"]
        job = scope["job"] = Job(share, is_urgent=path.endswith("/commands") or not path.startswith("/v1/"))

        async def send_traced(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                ours = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
                theirs = message.get("headers", ())
                # Most replies are private to their caller, so none may be stored unless its route says so.
                if not any(name == b"cache-control" for name, _ in theirs):
                    ours.append((b"cache-control", b"no-store"))
                message["headers"] = [*theirs, *ours]
            elif job.place and len(message.get("body", b"")) > _LARGE_BODY_BYTES:
                job.end_turn()
                if not message.get("more_body"):
                    # The next send waits until the client has taken this. Till then the job keeps its place.
                    await send({**message, "more_body": True})
                    message = {"type": "http.response.body"}
            await send(message)

        try:
            with job:
                if share:
                    await _admit(limits, share, job, request, address)
                await self._app(scope, receive, send_traced)
        except ClientDisconnect:
            return None
        except Exception as error:
            if status:
                raise  # too late for a problem document; a cut-off body tells the client
            await problems.response(error)(scope, receive, send_traced)
        path = getattr(scope.get("route"), "path", None)
        (log.debug if path in (*_PROBES, "/metrics") or status == 429 else log.info)(
            "request",
            method=scope["method"],
            route=path,
            status=status,
            ms=round((perf_counter() - began) * 1000, 1),
        )
        return None


async def _admit(limits: Limits, share: Share, job: Job, request: HTTPConnection, address: str) -> None:
    path = request.scope["path"]
    await share.begin()  # first, since a refusal has a cost too
    if path in _PROBES:
        await job.take_turn()
        return
    if share.waiting >= _MOST_WAITING and not path.endswith("/commands"):
        raise TooMany("rate_limited", "Too many requests from your address are waiting. Slow down.", 1)
    if not path.startswith("/v1/") and path != "/metrics":
        limits.pages.charge_address(address)
        await pace()
    elif claims_login(request):
        limits.requests.charge_address(address)
    else:
        limits.requests.charge(None, address)
