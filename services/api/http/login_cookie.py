"""The cookie that holds a browser's token, and the checks that only our own page can use it.

Browsers send a host's cookies to all its ports, and SameSite lets the pages of other ports and subdomains
cause requests that carry them. So the cookie is named after the origin of the page that asked for it, and a
request can use only the cookie of the origin that it comes from. No script can forge the `Origin` header.
"""

from hashlib import sha256

from starlette.requests import HTTPConnection
from starlette.responses import Response

from engine.messages import Forbidden
from services.actions import sessions
from services.actions.sessions import Unauthorized

PAGE_HEADER = "croupier-page"
"""The page's origin. It is needed because a browser sends no `Origin` with a GET to the page's own origin."""
PLAYER_HEADER = "croupier-player"
"""The id of the player whom the page shows."""

_LIFETIME_S = 400 * 24 * 60 * 60  # the longest that browsers allow


def read(connection: HTTPConnection) -> str | None:
    """The token in the cookie of the page that made this request, if it has one."""
    return connection.cookies.get(_name(_page_origin(connection)))


def token_for(connection: HTTPConnection, player: str) -> str:
    """The cookie's token. Refuses unless it is this player's, so that a tab acts only as whom it shows."""
    token = read(connection)
    if token is None or sessions.player_of(token) != player:
        raise Unauthorized("This browser is no longer signed in as that player.")
    return token


def write(request: HTTPConnection, response: Response, token: str | None) -> None:
    """Sets or renews the cookie. With no token, deletes it."""
    origin = _page_origin(request)
    response.set_cookie(
        _name(origin),
        token or "",
        max_age=_LIFETIME_S if token else 0,
        path="/" if _is_secure(origin) else "/v1",  # browsers require "/" of a name with the prefix __Host-
        secure=_is_secure(origin),
        httponly=True,
        samesite="strict",
    )


def _page_origin(connection: HTTPConnection) -> str:
    """The origin of the page that is calling. Refuses an HTTP request from any page but our own."""
    headers = connection.headers
    if connection.scope["type"] == "websocket":
        return headers.get("origin", "")  # no cookie is ever named after a foreign origin
    page, origin = headers.get(PAGE_HEADER), headers.get("origin")
    if not page or origin not in (None, page):
        raise _foreign()
    if site := headers.get("sec-fetch-site"):  # browsers send it only over HTTPS, or to localhost
        is_ours = site == "same-origin"
    else:
        is_ours = page.partition("://")[2] == headers.get("host", "").lower()
    if not is_ours:
        raise _foreign()
    return page


def _name(origin: str) -> str:
    prefix = "__Host-" if _is_secure(origin) else ""  # which keeps other subdomains from setting it
    return f"{prefix}croupier-{sha256(origin.encode()).hexdigest()[:32]}"


def _is_secure(origin: str) -> bool:
    """The page's own scheme is right even where a proxy ends TLS and doesn't say so."""
    return origin.startswith("https://")


def _foreign() -> Forbidden:
    return Forbidden(
        "foreign_page",
        "Only this service's own pages can use its login cookie. A proxy must pass on the Host header.",
    )
