"""Lets pages of the allowed origins call the API, and read its replies and refusals.

Credentials are never allowed, so no other origin can read the reply to a request that carried a cookie.
WebSockets are outside CORS. They ignore cookies, so a page of any origin is served as a program is.
"""

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response

from engine.messages import Forbidden
from services.platform.http import problems
from services.platform.settings import Settings

EXPOSED_HEADERS = ("Allow", "Content-Disposition", "Date", "Retry-After", "WWW-Authenticate", "X-Request-Id")

_PREFLIGHT_LASTS_S = 7200  # the longest that Chromium keeps one


class _Cors(CORSMiddleware):
    def preflight_response(self, request_headers: Headers) -> Response:
        """Refuses an origin with a problem document, which tells a developer what to set."""
        if self.is_allowed_origin(request_headers["origin"]):
            return super().preflight_response(request_headers)
        advice = "Pages of your origin may not call this service. It isn't in CROUPIER_ALLOWED_ORIGINS."
        return problems.response(Forbidden("origin_not_allowed", advice))


def install(app: FastAPI, settings: Settings) -> None:
    """Adds the outermost layer, so call it last. If no origin is allowed, it adds nothing.

    No limit, gate or outage may refuse a preflight, since the page would then be told nothing of why.
    """
    if origins := settings.origins():
        app.add_middleware(
            _Cors,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],  # a program may send any header too
            expose_headers=EXPOSED_HEADERS,
            max_age=_PREFLIGHT_LASTS_S,
        )
