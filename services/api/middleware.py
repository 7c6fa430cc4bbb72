"""Gives each request an id, a quota and a log line, applies the limits, and turns errors into problems."""

import re
from asyncio import CancelledError
from secrets import token_hex
from time import perf_counter
from weakref import WeakValueDictionary

import structlog
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from events.store.pacing import pace
from services.api import affinity
from services.api.proxies import Proxies
from services.platform.context import Context
from services.platform.errors import TooMany, TryLater
from services.platform.http import problems
from services.platform.http.requests import bearer_token, claims_login, is_operators
from services.platform.limits import addresses
from services.platform.limits.fair_share import Job, Share
from services.platform.limits.quota import REQUESTS, Quota
from services.platform.limits.rates import Rate, RateLimit
from services.platform.migrations import require_migrated

_USABLE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PROBES = ("/healthz", "/readyz", affinity.PATH)
_MOST_WAITING = 2500  # more than the socket limit, since all sockets catch up at once after a restart
_LARGE_BODY_BYTES = 4096
_NEED_NO_DATA = ("/v1/club", "/v1/games", "/v1/operator/health")

FILES = RateLimit("files", player=Rate(500, 10_000), address=Rate(500, 10_000))

log = structlog.get_logger()


class RequestMiddleware:
    """The outermost layer of every request, but for CORS."""

    def __init__(self, app: ASGIApp, context: Context) -> None:
        self._app = app
        self._context = context
        self._affinity = context.shared(affinity.Affinity)
        self._proxies = context.shared(Proxies)
        self._trusted = context.settings.proxy_networks()
        self._shares: WeakValueDictionary[str, Share] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        offered = request.headers.get("x-request-id", "")
        request_id = offered if _USABLE_ID.fullmatch(offered) else token_hex(8)
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(request=request_id)
        settings, path = self._context.settings, scope["path"]
        self._affinity.watch_for_failures(path)
        # The operator can act even from an address that is flooding.
        is_limited = settings.rate_limits == "on" and not is_operators(settings, bearer_token(request))
        self._proxies.inspect(scope)
        address = addresses.of(scope, self._trusted)
        share = (
            (self._shares.get(address) or self._shares.setdefault(address, Share())) if is_limited else None
        )
        quota = scope["quota"] = Quota(address, share)
        if scope["type"] == "websocket":
            return await self._app(scope, receive, send)
        began, status = perf_counter(), 0
        job = scope["job"] = Job(
            quota.share, is_urgent=path.endswith("/commands") or not path.startswith("/v1/")
        )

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
            elif job.slot and len(message.get("body", b"")) > _LARGE_BODY_BYTES:
                job.end_slice()
                if not message.get("more_body"):
                    # An extra, empty send waits until the client takes the body, so the job keeps its slot.
                    await send({**message, "more_body": True})
                    message = {"type": "http.response.body"}
            await send(message)

        try:
            with job:
                if share:
                    await _admit(quota, share, job, request)
                if path == "/readyz" or (path.startswith("/v1/") and not path.startswith(_NEED_NO_DATA)):
                    await require_migrated(self._context)
                await self._app(scope, receive, send_traced)
        except ClientDisconnect:
            return None
        except CancelledError:
            if not status:  # or uvicorn would send a 500 in plain text, which has no headers for CORS
                stopping = TryLater("This node is stopping. Try again, with the same id.")
                await problems.response(stopping)(scope, receive, send_traced)
            raise
        except Exception as error:
            if status:
                raise  # too late for a problem document; the client gets a cut-off body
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


async def _admit(quota: Quota, share: Share, job: Job, request: HTTPConnection) -> None:
    path = request.scope["path"]
    await quota.wait_to_start()  # before any check, since refusing a request takes time too
    if path in _PROBES:
        await job.take_slice()
        return
    if share.waiting_for_slots >= _MOST_WAITING and not path.endswith("/commands"):
        raise TooMany("rate_limited", "Too many requests from your address are waiting. Slow down.", 1)
    if not path.startswith("/v1/") and path != "/metrics":
        quota.charge_address(FILES)
        await pace()
    elif claims_login(request):
        quota.charge_address(REQUESTS)
    else:
        quota.charge(REQUESTS, None)
