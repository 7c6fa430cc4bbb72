"""The cookie in which a browser keeps its token between visits.

It signs no request in. Our page asks for the token as it opens, and sends that as any program does, so a
request that another site forges acts as nobody.

Browsers send a host's cookies to all its ports. So the cookie is named after the page's origin, which no
script can forge, and on plain HTTP it goes only to the path of its own routes.
"""

from hashlib import sha256

from starlette.requests import Request
from starlette.responses import Response

from engine.messages import Forbidden

PATH = "/v1/cookie"

_LIFETIME_S = 400 * 24 * 60 * 60  # the longest that browsers allow


def read(request: Request) -> str | None:
    """The token in the cookie of the page that made this request, if it has one."""
    return request.cookies.get(_name(_own_origin(request)))


def write(request: Request, response: Response, token: str | None) -> None:
    """Sets or renews the cookie. With no token, deletes it."""
    origin = _own_origin(request)
    response.set_cookie(
        _name(origin),
        token or "",
        max_age=_LIFETIME_S if token else 0,
        path="/" if _is_secure(origin) else PATH,  # browsers require "/" of a name with the prefix __Host-
        secure=_is_secure(origin),
        httponly=True,
        samesite="strict",
    )


def _own_origin(request: Request) -> str:
    """The origin of the page that is calling. Refuses any page but our own."""
    headers = request.headers
    origin = headers.get("origin", "")
    if site := headers.get("sec-fetch-site"):  # browsers send it only over HTTPS, or to localhost
        is_ours = site == "same-origin"
    else:
        is_ours = origin.partition("://")[2] == headers.get("host", "").lower()
    if not (origin and is_ours):
        raise Forbidden(
            "foreign_page",
            "Only this service's own pages can use its login cookie. A proxy must pass on the Host header.",
        )
    return origin


def _name(origin: str) -> str:
    prefix = "__Host-" if _is_secure(origin) else ""  # __Host- stops other subdomains from setting the cookie
    return f"{prefix}croupier-{sha256(origin.encode()).hexdigest()[:32]}"


def _is_secure(origin: str) -> bool:
    """Whether the page uses HTTPS. Its origin shows that even behind a proxy that ends TLS."""
    return origin.startswith("https://")
