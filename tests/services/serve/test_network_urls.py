from unittest.mock import Mock

import ifaddr
import pytest

from services.serve.listener import network_urls

ADDRESSES = ["127.0.0.1", "172.17.0.1", "192.168.1.20", "169.254.3.4", "192.168.1.20"]
ADDRESSES += [("::1", 0, 0), ("fe80::1", 0, 2), ("fd00::7", 0, 0)]


def listening_on(host):
    return Mock(getsockname=lambda: (host, 8000))


@pytest.mark.parametrize(
    ("host", "urls"),
    [
        ("0.0.0.0", ["http://192.168.1.20:8000", "http://172.17.0.1:8000"]),
        ("::", ["http://[fd00::7]:8000"]),
        ("127.0.0.1", []),
    ],
)
def test_friends_are_given_only_addresses_that_they_could_reach(monkeypatch, host, urls):
    adapters = [ifaddr.Adapter("eth", "eth", [ifaddr.IP(address, 24, "eth")]) for address in ADDRESSES]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert network_urls(listening_on(host)) == urls


def test_a_system_that_will_not_list_its_addresses_can_still_serve(monkeypatch):
    monkeypatch.setattr(ifaddr, "get_adapters", Mock(side_effect=PermissionError))
    assert network_urls(listening_on("0.0.0.0")) == []
