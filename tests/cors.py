"""What a browser asks, and what it concludes, when a page calls another origin."""

from tests.client import STUDIO

FOREIGN = "https://play.studio.test.evil.test"
HEADERS = "authorization,content-type,croupier-viewer,idempotency-key,x-request-id"


def preflight(origin, method="PUT"):
    return {
        "Origin": origin,
        "Access-Control-Request-Method": method,
        "Access-Control-Request-Headers": HEADERS,
    }


def is_readable(reply, origin):
    assert "access-control-allow-credentials" not in reply.headers
    return reply.headers.get("access-control-allow-origin") in (origin, "*")


def exposed(reply):
    """The headers that a page can read, beyond those that it always can."""
    names = _listed(reply, "access-control-expose-headers")
    return {name: value for name, value in reply.headers.items() if name in names}


def passes(reply):
    """Whether the reply to a preflight lets the request be sent."""
    asked = reply.request.headers
    return (
        reply.is_success
        and is_readable(reply, asked["origin"])
        and asked["access-control-request-method"].lower() in _listed(reply, "access-control-allow-methods")
        and set(HEADERS.split(",")) <= _listed(reply, "access-control-allow-headers")
    )


def check_outage(send):
    """`send` calls a proxy that has no node. Only the allowed origin learns when to try again."""
    assert passes(send("OPTIONS", headers=preflight(STUDIO)))
    reply = send("PUT", headers={"Origin": STUDIO})
    assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")
    assert is_readable(reply, STUDIO)
    assert exposed(reply) == {"retry-after": "1"}

    assert send("OPTIONS", headers=preflight(FOREIGN)).status_code == 503
    assert not is_readable(send("PUT", headers={"Origin": FOREIGN}), FOREIGN)


def _listed(reply, header):
    return {name.strip().lower() for name in reply.headers.get(header, "").split(",")}
