"""What a node makes of forwarding headers."""

from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from services.api import proxies
from services.platform.settings import Settings


def node(**settings):
    return proxies.Proxies(SimpleNamespace(settings=Settings(**settings)))


def request(peer, *headers):
    return {"client": (peer, 50000), "headers": list(headers)}


FORWARDED = b"x-forwarded-for", b"192.0.2.7"


@pytest.mark.parametrize("name", [b"x-forwarded-for", b"forwarded", b"x-real-ip", b"x-forwarded-proto"])
def test_an_untrusted_proxy_is_logged_once_and_reported_for_an_hour(name, monkeypatch):
    seen = node(trusted_proxies="10.0.0.1")
    with capture_logs() as logged:
        for peer in "10.0.0.2", "10.0.0.2", "10.0.0.3", "10.0.0.1":
            seen.inspect(request(peer, (name, b"anything")))
    assert [(line["event"], line["address"]) for line in logged] == [("proxy_not_trusted", "10.0.0.2")]
    assert seen.untrusted == "10.0.0.3"

    later_s = proxies.monotonic() + proxies.REPORTED_FOR_S + 1
    monkeypatch.setattr(proxies, "monotonic", lambda: later_s)
    assert seen.untrusted is None


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({}, (b"host", b"here")),
        ({"trusted_proxies": "10.0.0.0/8"}, FORWARDED),
        ({"rate_limits": "off"}, FORWARDED),
    ],
    ids=["no proxy", "trusted", "no limits"],
)
def test_nothing_is_reported_unless_players_share_a_limit(settings, header):
    seen = node(**settings)
    with capture_logs() as logged:
        seen.inspect(request("10.0.0.2", header))
    assert (logged, seen.untrusted) == ([], None)
