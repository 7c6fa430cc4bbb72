"""Pages of other origins: what the allowed ones can read, and that none gets the browser's own login."""

import asyncio

import httpx
import pytest

from events.redis.connection import Unavailable
from services.api.middleware import RequestMiddleware
from services.api.uvicorn.parsing import MAX_HEADERS
from services.platform.errors import TooMany
from services.platform.http.json_io import MAX_BODY_BYTES
from services.platform.limits.quota import Quota
from tests.client import STUDIO, refused, seated
from tests.cors import FOREIGN, exposed, is_readable, passes, preflight
from tests.services.in_process import Routes

ALWAYS_READABLE = {"cache-control", "content-length", "content-type"}
FOR_THE_BROWSER = {
    *("access-control-allow-origin", "access-control-expose-headers"),
    *("transfer-encoding", "vary", "x-content-type-options"),
}


def page_of(routes, origin=STUDIO):
    transport = httpx.ASGITransport(routes.app)
    return httpx.AsyncClient(transport=transport, base_url="http://here", headers={"Origin": origin})


def assert_wholly_readable(reply, status):
    assert (reply.status_code, is_readable(reply, STUDIO)) == (status, True)
    assert set(reply.headers) - set(exposed(reply)) <= ALWAYS_READABLE | FOR_THE_BROWSER


async def test_by_default_no_origin_is_allowed_and_a_request_passes_no_further_layer(cluster):
    routes = Routes(cluster)
    assert [layer.cls for layer in routes.app.user_middleware] == [RequestMiddleware]
    async with page_of(routes) as page:
        assert not passes(await page.options("/v1/me", headers=preflight(STUDIO)))
        assert not is_readable(await page.get("/v1/games"), STUDIO)


async def test_a_preflight_for_any_route_passes_at_a_closed_club_that_is_not_ready(cluster):
    routes = Routes(cluster, allowed_origins=STUDIO, registration="closed")
    routes.context.is_migrated.clear()
    async with page_of(routes) as page:
        for path, operations in routes.app.openapi()["paths"].items():
            for method in operations:
                assert passes(await page.options(path, headers=preflight(STUDIO, method.upper())))
        routes.context.is_migrated.set()
        assert_wholly_readable(await page.get("/v1/tables"), 401)


@pytest.mark.parametrize("origin", [FOREIGN, f"{STUDIO}:8443", STUDIO.replace("https", "http"), "null"])
def test_any_other_origin_can_read_nothing_and_its_preflight_says_why(anyone, origin):
    asked = httpx.options(f"{anyone.url}/v1/me", headers=preflight(origin), trust_env=False)
    assert (asked.status_code, asked.json()["code"]) == (403, "origin_not_allowed")
    assert not is_readable(anyone.request("GET", "/v1/games", headers={"Origin": origin}), origin)


async def test_a_star_allows_every_origin_but_still_no_credentials(cluster):
    async with page_of(Routes(cluster, allowed_origins="*"), FOREIGN) as page:
        assert passes(await page.options("/v1/me", headers=preflight(FOREIGN)))
        assert is_readable(await page.get("/v1/games"), FOREIGN)
        assert (await page.post("/v1/cookie/renewal")).status_code == 403


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/v1/me", None, 200),
        ("GET", "/v1/me/export", None, 200),
        ("POST", "/v1/tables", b"{", 400),
        ("GET", "/v1/operator/health", None, 403),
        ("GET", "/v1/nothing", None, 404),
        ("DELETE", "/v1/games", None, 405),
        pytest.param("POST", "/v1/tables", b" " * (MAX_BODY_BYTES + 1), 413, id="too large"),
        ("GET", "/v1/me?colour=red", None, 422),
    ],
)
def test_an_allowed_origin_can_read_each_reply_with_all_its_headers(ann, method, path, body, status):
    assert_wholly_readable(ann.request(method, path, content=body, headers={"Origin": STUDIO}), status)


def test_a_cache_keeps_each_origins_replies_apart(anyone):
    for headers in {}, {"Origin": STUDIO}, {"Origin": FOREIGN}:
        assert anyone.request("GET", "/v1/journal/key", headers=headers).headers["vary"] == "Origin"


def test_a_request_that_the_parser_refuses_is_readable(anyone):
    headers = {f"X-{number}": "1" for number in range(MAX_HEADERS)} | {"Origin": STUDIO}
    reply = httpx.get(f"{anyone.url}/v1/games", headers=headers, trust_env=False)
    assert (reply.status_code, is_readable(reply, STUDIO)) == (400, True)
    assert reply.text == f"A request may have up to {MAX_HEADERS} headers."


async def test_past_its_limit_a_page_passes_the_preflight_and_reads_how_long_to_wait(cluster, monkeypatch):
    def refuse(*_):
        raise TooMany("rate_limited", "Slow down.", 7)

    monkeypatch.setattr(Quota, "charge", refuse)
    async with page_of(Routes(cluster, allowed_origins=STUDIO, rate_limits="on")) as page:
        assert passes(await page.options("/v1/games", headers=preflight(STUDIO)))
        assert_wholly_readable(reply := await page.get("/v1/games"), 429)
        assert exposed(reply)["retry-after"] == "7"


@pytest.mark.parametrize(
    ("error", "status", "wait"), [(RuntimeError("a bug"), 500, None), (Unavailable("no Redis"), 503, "1")]
)
async def test_a_failure_is_readable(cluster, error, status, wait):
    routes = Routes(cluster, allowed_origins=STUDIO)

    @routes.app.get("/v1/failing")
    async def fail():
        raise error

    async with page_of(routes) as page:
        assert_wholly_readable(reply := await page.get("/v1/failing"), status)
        assert exposed(reply).get("retry-after") == wait


async def test_a_request_that_a_stopping_node_cuts_short_gets_a_readable_503(cluster):
    routes, has_begun = Routes(cluster, allowed_origins=STUDIO), asyncio.Event()

    @routes.app.get("/v1/endless")
    async def wait():
        has_begun.set()
        await asyncio.Event().wait()

    async def stopping_node(*arguments):
        request = asyncio.create_task(routes.app(*arguments))
        await has_begun.wait()
        request.cancel()
        await asyncio.wait([request])
        assert request.cancelled()

    async with httpx.AsyncClient(transport=httpx.ASGITransport(stopping_node)) as page:
        assert_wholly_readable(await page.get("http://here/v1/endless", headers={"Origin": STUDIO}), 503)


@pytest.fixture
def cookie(ann):
    """Ann's login, as her browser sends it."""
    reply = ann.call("PUT", "/v1/cookie", headers={"Origin": ann.url})
    return {"Cookie": reply.headers["set-cookie"].partition(";")[0]}


@pytest.mark.parametrize("origin", [STUDIO, FOREIGN])
@pytest.mark.parametrize("site", [{}, {"Sec-Fetch-Site": "same-site"}], ids=["http", "https"])
def test_no_other_origin_can_use_the_cookie_in_a_request(anyone, ann, cookie, origin, site):
    page = cookie | site | {"Origin": origin}
    with refused(401, "unauthorized"):
        anyone.call("GET", "/v1/me", headers=page)
    for method, path in ("POST", "/v1/cookie/renewal"), ("PUT", "/v1/cookie"), ("DELETE", "/v1/cookie"):
        reply = ann.request(method, path, headers=page)
        assert (reply.json()["code"], reply.headers.get("set-cookie")) == ("foreign_page", None)


@pytest.mark.parametrize("origin", [STUDIO, FOREIGN])
def test_a_socket_of_any_origin_is_signed_in_by_its_hello_and_never_by_the_cookie(
    anyone, ann, bob, cookie, origin
):
    table, page = seated("videtwolle", ann, bob), cookie | {"Origin": origin}
    with anyone.socket(table, page) as socket:
        socket.send("hello")
        assert socket.receive("update")["view"].get("you") is None
        with refused(401, "unauthorized"):
            socket.play("ready")
    with anyone.socket(None, page) as feed, refused(401, "unauthorized"):
        feed.send("hello")
        feed.receive("feed")
    with anyone.socket(table, page) as socket:
        socket.send("hello", token=bob.token)
        assert socket.receive("update")["view"]["you"]["seat"] == 1
